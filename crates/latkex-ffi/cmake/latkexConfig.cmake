# For find_package(latkex). It gives the targets latkex::latkex, which is shared, and latkex::static.

if(TARGET latkex::latkex)
  return()
endif()

get_filename_component(_latkex_libraries "${CMAKE_CURRENT_LIST_DIR}/../.." REALPATH)
# Debian keeps libraries one folder deeper.
find_path(latkex_INCLUDE_DIR latkex.h PATHS "${_latkex_libraries}/../include" "${_latkex_libraries}/../../include"
  NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)

add_library(latkex::latkex SHARED IMPORTED)
set_target_properties(latkex::latkex PROPERTIES
  IMPORTED_LOCATION "${_latkex_libraries}/liblatkex_ffi${CMAKE_SHARED_LIBRARY_SUFFIX}"
  INTERFACE_INCLUDE_DIRECTORIES "${latkex_INCLUDE_DIR}")

add_library(latkex::static STATIC IMPORTED)
set_target_properties(latkex::static PROPERTIES
  IMPORTED_LOCATION "${_latkex_libraries}/liblatkex_ffi.a"
  INTERFACE_INCLUDE_DIRECTORIES "${latkex_INCLUDE_DIR}"
  INTERFACE_LINK_LIBRARIES "pthread;${CMAKE_DL_LIBS};m")

unset(_latkex_libraries)
