# The bridge knows nothing of Python, so one build of it serves every version.
tine_library(tine_python_bridge
  SOURCES bridge.cpp definition.cpp map.cpp models.cpp shop.cpp trials.cpp types.cpp
  USES tine_agents tine_files tine_load tine_shop)
set_target_properties(tine_python_bridge PROPERTIES EXCLUDE_FROM_ALL ON)

if(NOT TINE_PYTHON)
  return()
endif()

find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  message(FATAL_ERROR "The Python module needs the headers of Python 3.11 or later.\n"
    "On Debian and Ubuntu, install them with:\n  sudo apt-get install python3-dev\n")
endif()
find_package(pybind11 2.10 CONFIG REQUIRED)

pybind11_add_module(tine_python NO_EXTRAS module.cpp)
set_target_properties(tine_python PROPERTIES OUTPUT_NAME _native)
target_compile_definitions(tine_python PRIVATE TINE_VERSION="${PROJECT_VERSION}")
target_compile_options(tine_python PRIVATE -Wall -Wextra)
target_link_libraries(tine_python PRIVATE tine_python_bridge)
# Another module in the process may hold another version of Asio or nlohmann_json.
target_link_options(tine_python PRIVATE LINKER:--exclude-libs,ALL)
