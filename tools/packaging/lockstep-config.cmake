# find_package(lockstep) gives the target lockstep::lockstep.
if(TARGET lockstep::lockstep)
  return()
endif()

get_filename_component(lockstep_ROOT_DIR "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
add_library(lockstep::lockstep SHARED IMPORTED)
set_target_properties(lockstep::lockstep PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${lockstep_ROOT_DIR}/include")
if(WIN32)
  set_target_properties(lockstep::lockstep PROPERTIES
    IMPORTED_LOCATION "${lockstep_ROOT_DIR}/bin/lockstep.dll"
    IMPORTED_IMPLIB "${lockstep_ROOT_DIR}/lib/lockstep.lib")
else()
  set_target_properties(lockstep::lockstep PROPERTIES
    IMPORTED_LOCATION "${lockstep_ROOT_DIR}/lib/liblockstep.so.0"
    IMPORTED_SONAME liblockstep.so.0)
endif()
