tine_library(tine_catalog
  SOURCES
    catalog.cpp currency.cpp evidence.cpp fitting.cpp grouping.cpp head_noun.cpp image.cpp index.cpp
    item.cpp kind_check.cpp lexicon.cpp lexicon_scope.cpp likeness.cpp model_code.cpp money.cpp offer.cpp
    open_query.cpp postings.cpp pricing.cpp product_name.cpp profile.cpp spelling.cpp target.cpp
    terms.cpp vocabulary.cpp words.cpp
  USES tine_protocols
  USES_PRIVATELY ICU::uc ICU::i18n yaml-cpp)
target_compile_definitions(tine_catalog PRIVATE TINE_VERSION="${PROJECT_VERSION}")

foreach(name brands categories columns modifiers)
  tine_embed(tine_catalog catalog_${name} ${CMAKE_CURRENT_SOURCE_DIR}/data/${name}.yaml)
endforeach()
