if(NOT TINE_POSTGRES)
  tine_library(tine_postgres SOURCES left_out.cpp USES tine_memory tine_trace)
  return()
endif()

tine_library(tine_postgres
  SOURCES
    rate_sharer.cpp connection.cpp database.cpp journal_writer.cpp journals.cpp libpq.cpp
    migration.cpp store.cpp
  USES tine_memory tine_trace
  USES_PRIVATELY ${CMAKE_DL_LIBS})
# libpq itself is loaded on first use.
target_include_directories(tine_postgres SYSTEM PRIVATE ${libpq_INCLUDE_DIRS})
foreach(version version_1 version_2)
  tine_embed(tine_postgres postgres_${version} ${CMAKE_CURRENT_SOURCE_DIR}/${version}.sql)
endforeach()
tine_optimise_lightly(tine_postgres)
