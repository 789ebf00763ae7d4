tine_library(tine_catalog
  SOURCES
    catalog.cpp fitting.cpp image.cpp item.cpp money.cpp
    alignment.cpp comparison.cpp grouping.cpp index.cpp kinds.cpp lexicon.cpp
    open_query.cpp profile.cpp scorer.cpp target.cpp terms.cpp words.cpp
  USES tine_text
  USES_PRIVATELY ICU::uc ICU::i18n)
target_compile_definitions(tine_catalog PRIVATE TINE_VERSION="${PROJECT_VERSION}")

foreach(name brands categories columns currencies modifiers)
  tine_embed(tine_catalog catalog_${name} ${CMAKE_CURRENT_SOURCE_DIR}/data/${name}.yaml)
endforeach()
tine_embed(tine_catalog catalog_weights ${CMAKE_CURRENT_SOURCE_DIR}/data/weights.json)
