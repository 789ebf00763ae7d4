tine_library(tine_memory
  SOURCES
    curation.cpp entries.cpp forgetting.cpp layers.cpp learning.cpp ledger.cpp phrases.cpp recall.cpp
    sessions.cpp sql_rows.cpp sqlite.cpp sqlite_file.cpp sqlite_schema.cpp sqlite_store.cpp
  USES tine_text
  USES_PRIVATELY SQLite::SQLite3 tine_prompts)
tine_embed(tine_memory curator_prompt ${PROJECT_SOURCE_DIR}/prompts/curator.yaml)
