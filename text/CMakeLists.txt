tine_library(tine_text
  SOURCES pattern.cpp words.cpp
  USES tine_protocols
  USES_PRIVATELY ICU::i18n ICU::uc)
