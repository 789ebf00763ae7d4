tine_library(tine_import
  SOURCES
    catalog_store.cpp cell_text.cpp columns.cpp item_maker.cpp item_reader.cpp named_rows.cpp
    rate_files.cpp record.cpp table.cpp variants.cpp
  USES tine_catalog tine_files tine_memory)
tine_embed(tine_import import_platforms ${CMAKE_CURRENT_SOURCE_DIR}/platforms.yaml)
tine_optimise_lightly(tine_import)
