tine_library(tine_import
  SOURCES
    catalog_store.cpp cell_text.cpp columns.cpp csv.cpp encoding.cpp feed.cpp file_report.cpp
    item_maker.cpp item_reader.cpp json_rows.cpp price_cell.cpp rate_files.cpp record.cpp
    survey.cpp table.cpp
    text_file.cpp variants.cpp workbook.cpp xml.cpp
  USES tine_catalog tine_memory
  USES_PRIVATELY ICU::uc ICU::i18n LibXml2::LibXml2 PkgConfig::libzip)
