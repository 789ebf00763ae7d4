tine_library(tine_files
  SOURCES csv.cpp file_report.cpp html.cpp json_objects.cpp rows.cpp text_file.cpp workbook.cpp xml.cpp
  USES tine_text
  USES_PRIVATELY ICU::uc LibXml2::LibXml2 PkgConfig::libzip PkgConfig::uchardet)
