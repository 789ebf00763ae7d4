add_subdirectory(catalog)
add_subdirectory(import)

tine_library(tine_shop
  SOURCES
    allowed_amounts.cpp amounts.cpp answer_check.cpp application.cpp coverage.cpp evidence.cpp
    explain.cpp footnotes.cpp insight.cpp market.cpp pattern.cpp result_check.cpp shipping.cpp
    shipping_table.cpp simulated_shop.cpp source_reply.cpp sources.cpp summary.cpp tools.cpp web.cpp
    constraints/constraints.cpp constraints/picker.cpp constraints/screen.cpp
    constraints/stances.cpp constraints/traits.cpp
    rules/curator.cpp rules/description.cpp rules/extras.cpp rules/grammar.cpp
    rules/planning.cpp rules/rules.cpp
  USES tine_import tine_runtime tine_simulation tine_tools
  USES_PRIVATELY ICU::i18n ICU::uc tine_prompts)
tine_embed(tine_shop constraint_traits ${CMAKE_CURRENT_SOURCE_DIR}/constraints/traits.yaml)
tine_embed(tine_shop shopping_forms ${PROJECT_SOURCE_DIR}/prompts/shopping/forms.yaml)
tine_embed(tine_shop shopping_prompt ${PROJECT_SOURCE_DIR}/prompts/shopping/system.yaml)
tine_embed(tine_shop shopping_tools ${PROJECT_SOURCE_DIR}/prompts/shopping/tools.yaml)
