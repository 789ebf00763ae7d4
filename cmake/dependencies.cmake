# The one list of the libraries' dependencies: for the build, the installed package and the .deb.

macro(tine_record_dependency name debian_package found)
  list(APPEND packages ${debian_package})
  if(NOT ${found})
    list(APPEND missing_names ${name})
    list(APPEND missing_packages ${debian_package})
  endif()
endmacro()

macro(tine_find_package debian_package name)
  find_package(${name} ${ARGN} QUIET)
  tine_record_dependency(${name} ${debian_package} ${name}_FOUND)
endmacro()

macro(tine_find_module debian_package name module)
  if(PkgConfig_FOUND)
    pkg_check_modules(${name} QUIET IMPORTED_TARGET ${module})
  endif()
  tine_record_dependency(${module} ${debian_package} ${name}_FOUND)
endmacro()

# Defines the imported targets. Sets `tine_debian_packages`, and `tine_missing` to a message that
# names all that was not found, or to nothing.
function(tine_find_dependencies with_shop)
  set(packages "")
  set(missing_names "")
  set(missing_packages "")

  tine_find_package(libboost-url1.81-dev Boost 1.81 COMPONENTS url)
  tine_find_package(libfmt-dev fmt)
  tine_find_package(libicu-dev ICU COMPONENTS uc i18n)
  tine_find_package(nlohmann-json3-dev nlohmann_json 3.11)
  tine_find_package(libssl-dev OpenSSL)
  tine_find_package(libsimdjson-dev simdjson)
  tine_find_package(libsqlite3-dev SQLite3 3.37)
  tine_find_package(libc6-dev Threads)
  tine_find_package(libvalijson-dev valijson)
  tine_find_package(libyaml-cpp-dev yaml-cpp)
  tine_find_package(pkg-config PkgConfig)
  tine_find_module(libpq-dev libpq libpq)
  tine_find_module(libxxhash-dev xxhash libxxhash)
  if(with_shop)
    tine_find_package(libxml2-dev LibXml2)
    tine_find_module(libuchardet-dev uchardet uchardet)
    tine_find_module(libzip-dev libzip libzip)
  endif()

  # CAF 0.17 installs neither a CMake package nor a pkg-config file.
  find_path(CAF_INCLUDE_DIR caf/actor_system.hpp)
  foreach(part core io openssl)
    string(TOUPPER CAF_${part}_LIBRARY library)
    find_library(${library} caf_${part})
    if(CAF_INCLUDE_DIR AND ${library} AND NOT TARGET caf::${part})
      add_library(caf::${part} UNKNOWN IMPORTED)
      set_target_properties(caf::${part} PROPERTIES
        IMPORTED_LOCATION "${${library}}"
        INTERFACE_INCLUDE_DIRECTORIES "${CAF_INCLUDE_DIR}")
    endif()
  endforeach()
  tine_record_dependency("CAF 0.17" libcaf-dev "TARGET;caf::core;AND;TARGET;caf::openssl")

  set(message "")
  if(missing_names)
    list(JOIN missing_names ", " names)
    list(JOIN missing_packages " " install)
    string(CONCAT message "Tine needs libraries that were not found: ${names}.\n"
      "On Debian 12, install them with:\n  sudo apt-get install ${install}\n")
  endif()
  set(tine_missing "${message}" PARENT_SCOPE)
  set(tine_debian_packages ${packages} PARENT_SCOPE)
endfunction()
