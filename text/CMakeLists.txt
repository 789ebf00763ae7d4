tine_library(tine_text
  SOURCES pattern.cpp phrases.cpp yaml.cpp
  USES tine_protocols
  USES_PRIVATELY ICU::i18n ICU::uc PkgConfig::yaml_cpp)
