# What `cmake --install` and CPack deliver: the program, the headers and the CMake package.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The public targets, and all of ours that they link.
set(exported tine_public_tine)
set(absent_headers "")
if(TINE_FILES)
  list(APPEND exported tine_public_files)
else()
  list(APPEND absent_headers PATTERN readers.hpp EXCLUDE PATTERN rows.hpp EXCLUDE)
endif()
if(TINE_SHOP)
  list(APPEND exported tine_public_shop)
else()
  list(APPEND absent_headers PATTERN "shop*.hpp" EXCLUDE)
endif()
set(unvisited ${exported})
while(unvisited)
  list(POP_FRONT unvisited target)
  get_target_property(links ${target} INTERFACE_LINK_LIBRARIES)
  string(REGEX MATCHALL "tine_[a-z_]+" ours "${links}")
  list(REMOVE_DUPLICATES ours)
  list(REMOVE_ITEM ours ${exported})
  list(APPEND exported ${ours})
  list(APPEND unvisited ${ours})
endwhile()
set_target_properties(${exported} PROPERTIES EXCLUDE_FROM_ALL OFF)

install(TARGETS ${exported} EXPORT tine-targets ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/tine)
target_include_directories(tine_public_tine INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
install(DIRECTORY include/tine TYPE INCLUDE ${absent_headers})

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tine)
configure_file(cmake/tine-config.cmake.in package/tine-config.cmake @ONLY)
# Before 1.0, a minor version may change the API.
write_basic_package_version_file(package/tine-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT tine-targets NAMESPACE tine:: DESTINATION ${package_folder})
install(FILES
    cmake/dependencies.cmake
    ${PROJECT_BINARY_DIR}/package/tine-config.cmake
    ${PROJECT_BINARY_DIR}/package/tine-config-version.cmake
  DESTINATION ${package_folder})

install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/tine RENAME copyright)
if(TARGET tine_cli)
  install(TARGETS tine_cli)
endif()
if(TARGET tine_cli AND TINE_SHOP)
  install(DIRECTORY examples/catalog DESTINATION ${CMAKE_INSTALL_DATADIR}/tine)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The Tine maintainers" CACHE STRING "The maintainer that the .deb names")
  set(CPACK_PACKAGE_DESCRIPTION "The tine command, and the C++20 library with its CMake package.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  # dpkg-shlibdeps adds what the program loads; the list adds what building against it needs.
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  list(JOIN tine_debian_packages ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", ca-certificates")
  if(TINE_POSTGRES)
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libpq5")
  endif()
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake (>= 3.22), g++ (>= 4:12)")
  include(CPack)
endif()
