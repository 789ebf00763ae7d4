tine_library(tine_agents
  SOURCES agent_file.cpp definition.cpp node.cpp
  USES tine_llm tine_machines tine_tools
  USES_PRIVATELY yaml-cpp)
