tine_library(tine_postgres
  SOURCES
    census.cpp connection.cpp database.cpp journal_writer.cpp journals.cpp migration.cpp store.cpp
  USES tine_memory tine_trace
  USES_PRIVATELY PkgConfig::libpq)
tine_embed(tine_postgres postgres_schema ${CMAKE_CURRENT_SOURCE_DIR}/schema.sql)
