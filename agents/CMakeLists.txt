tine_library(tine_agents
  SOURCES agent_file.cpp definition.cpp node.cpp prompt_reader.cpp schema_reader.cpp
  USES tine_llm tine_machines tine_prompts tine_tools)

tine_library(tine_eval
  SOURCES eval/cases.cpp eval/checks.cpp eval/player.cpp eval/scoring.cpp
  USES tine_agents tine_runtime)

tine_optimise_lightly(tine_agents tine_eval)
