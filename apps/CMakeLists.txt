# First, so that the build does not end with its longest unit alone on one core.
tine_executable(tine_cli
  SOURCES
    cli/catalog_flags.cpp cli/command.cpp cli/doctor.cpp cli/main.cpp
    cli/approval.cpp cli/ask.cpp cli/chat.cpp cli/console.cpp cli/conversation.cpp
    cli/eval.cpp cli/flags.cpp cli/interrupts.cpp cli/load.cpp cli/map.cpp
    cli/memory.cpp cli/migrate.cpp cli/mock.cpp cli/prompt.cpp cli/prompt_version.cpp
    cli/replay.cpp cli/serve.cpp cli/session.cpp cli/settings.cpp cli/setup.cpp
    cli/simulate.cpp cli/tool.cpp cli/trace.cpp cli/traces.cpp cli/turn.cpp cli/window_chart.cpp
    cli/trace_tree.cpp cli/trace_view.cpp cli/worker.cpp
  USES CLI11::CLI11 ICU::uc spdlog::spdlog tine_eval tine_files tine_load tine_prompts tine_server tine_shop
    tine_cli_shopping)

set(shopping cli/shopping_left_out.cpp)
if(TINE_SHOP)
  set(shopping cli/catalog.cpp cli/shopping.cpp shop/explain.cpp shop/simulated_shop.cpp)
endif()
tine_library(tine_cli_shopping SOURCES ${shopping} USES tine_shop tine_simulation)

tine_optimise_lightly(tine_cli tine_cli_shopping)
target_compile_definitions(tine_cli PRIVATE TINE_VERSION="${PROJECT_VERSION}")
set_target_properties(tine_cli PROPERTIES OUTPUT_NAME tine RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
