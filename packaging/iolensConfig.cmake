# find_package(iolens) gives the target iolens::plugin, which is the header, and iolens_add_plugin.
# Links are resolved first, since /lib may lead to /usr/lib.
get_filename_component(iolens_PREFIX "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(iolens_PREFIX "${iolens_PREFIX}/../../.." ABSOLUTE)

if(NOT TARGET iolens::plugin)
  add_library(iolens::plugin INTERFACE IMPORTED)
  set_target_properties(iolens::plugin PROPERTIES
                        INTERFACE_INCLUDE_DIRECTORIES "${iolens_PREFIX}/include")
endif()

# iolens_add_plugin(NAME SOURCE...) builds NAME.so, as the target NAME_plugin. A missing symbol is
# an error when it is linked, not when it is loaded.
function(iolens_add_plugin name)
  if(NOT CMAKE_CXX_STANDARD MATCHES "^2")
    set(CMAKE_CXX_STANDARD 20) # The first with designated initialisers.
  endif()
  add_library(${name}_plugin MODULE ${ARGN})
  target_link_libraries(${name}_plugin PRIVATE iolens::plugin m)
  target_link_options(${name}_plugin PRIVATE LINKER:--no-undefined)
  set_target_properties(${name}_plugin PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                        C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
endfunction()
