if(NOT TINE_SHOP)
  tine_library(tine_shop SOURCES left_out.cpp USES tine_runtime)
  set_target_properties(tine_shop PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()

add_subdirectory(catalog)
add_subdirectory(import)

tine_library(tine_shop
  SOURCES
    amounts.cpp application.cpp evidence.cpp insight.cpp item_search.cpp market.cpp
    presenter.cpp result_check.cpp shipping.cpp source_reply.cpp sources.cpp
    tools.cpp
    answer/check.cpp answer/claim.cpp
    answer/claim_others.cpp answer/figures.cpp answer/footnotes.cpp
    answer/formulas.cpp answer/ledger.cpp answer/names.cpp answer/prose.cpp
    answer/shortfalls.cpp answer/summary.cpp
    constraints/backing.cpp constraints/basket.cpp constraints/constraints.cpp
    constraints/planner.cpp constraints/screen.cpp constraints/stances.cpp
    constraints/traits.cpp
    rules/curator.cpp rules/grammar.cpp rules/phrases.cpp rules/planning.cpp
    rules/rules.cpp
  USES tine_import tine_runtime tine_tools
  USES_PRIVATELY ICU::i18n ICU::uc)
tine_embed(tine_shop answer_chinese ${CMAKE_CURRENT_SOURCE_DIR}/answer/chinese.yaml)
tine_embed(tine_shop answer_cues ${CMAKE_CURRENT_SOURCE_DIR}/answer/cues.yaml)
tine_embed(tine_shop cards_script ${CMAKE_CURRENT_SOURCE_DIR}/page/cards.js)
tine_embed(tine_shop cards_style ${CMAKE_CURRENT_SOURCE_DIR}/page/cards.css)
tine_embed(tine_shop constraint_traits ${CMAKE_CURRENT_SOURCE_DIR}/constraints/traits.yaml)
tine_embed(tine_shop shop_wordings ${CMAKE_CURRENT_SOURCE_DIR}/wordings.yaml)
tine_embed(tine_shop shopping_forms ${PROJECT_SOURCE_DIR}/prompts/shopping/forms.yaml)
tine_embed(tine_shop shopping_prompt ${PROJECT_SOURCE_DIR}/prompts/shopping/system.yaml)
tine_embed(tine_shop shopping_tools ${PROJECT_SOURCE_DIR}/prompts/shopping/tools.yaml)
tine_optimise_lightly(tine_shop)
