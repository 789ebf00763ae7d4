# What a wheel holds beside the Python sources. apps/python/backend then adds the libraries.

add_custom_target(tine_wheel)

function(tine_add_to_wheel target package)
  add_dependencies(tine_wheel ${target})
  install(TARGETS ${target} DESTINATION ${package} COMPONENT python EXCLUDE_FROM_ALL)
  if(SKBUILD)
    set_target_properties(${target} PROPERTIES INSTALL_RPATH $ORIGIN/../tine)
  endif()
endfunction()

tine_add_to_wheel(tine_python tine)
if(TINE_CLI)
  tine_add_to_wheel(tine_cli tine_command)
endif()

# libpq is loaded on first use, so auditwheel would miss it. This empty library links it, and
# postgres/libpq.cpp loads that.
if(TINE_POSTGRES)
  add_library(tine_libpq MODULE EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cpp)
  target_link_options(tine_libpq PRIVATE LINKER:--no-as-needed)
  target_link_libraries(tine_libpq PRIVATE PkgConfig::libpq)
  tine_add_to_wheel(tine_libpq tine)
endif()

# `import tine` names these if a library cannot be loaded.
list(JOIN tine_debian_packages " " packages)
file(CONFIGURE OUTPUT debian-packages.txt CONTENT "${packages}\n")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/debian-packages.txt
  DESTINATION tine COMPONENT python EXCLUDE_FROM_ALL)
