# The layers, lowest first. Each is a directory and a library iolens_LAYER, and may include and link
# only the layers before it. scripts/check-layers reads this list.
set(layers base table runtime plugin config ingest store model experiment analysis output
           conformance cli mpi)

# The further libraries that each layer uses.
set(runtime_libraries Threads::Threads)
set(plugin_libraries external::ltdl ${CMAKE_DL_LIBS})
set(config_libraries PkgConfig::yaml PkgConfig::jansson)
set(ingest_libraries PkgConfig::archive ZLIB::ZLIB)
set(store_libraries PkgConfig::sqlite PkgConfig::jansson ZLIB::ZLIB)
set(model_libraries PkgConfig::jansson)
set(analysis_libraries iolens_linalg PkgConfig::jansson)
set(output_libraries PkgConfig::jansson ZLIB::ZLIB)
set(mpi_libraries MPI::MPI_C Threads::Threads)

if(NOT MPI_C_FOUND)
  list(REMOVE_ITEM layers mpi)
endif()

set(previous_layer iolens_common)
foreach(layer IN LISTS layers)
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_library(iolens_${layer} STATIC ${sources})
  target_link_libraries(iolens_${layer} PUBLIC ${previous_layer} ${${layer}_libraries})
  set(previous_layer iolens_${layer})
endforeach()

target_include_directories(iolens_base PUBLIC .)
target_compile_definitions(iolens_base PUBLIC
  IOLENS_VERSION="${PROJECT_VERSION}"
  IOLENS_PREFIX="${CMAKE_INSTALL_PREFIX}"
  IOLENS_PLUGIN_DIRECTORY="${IOLENS_PLUGIN_DIRECTORY}"
  IOLENS_PIPELINE_DIRECTORY="${IOLENS_PIPELINE_DIRECTORY}")

# All layers except mpi, for the tests, fuzzers and benchmarks.
add_library(iolens_core ALIAS iolens_cli)

add_executable(iolens cli/main.c)
target_link_libraries(iolens PRIVATE iolens_cli)
set_target_properties(iolens PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
install(TARGETS iolens DESTINATION bin)

# A separate executable, so that iolens does not depend on an MPI library.
if(MPI_C_FOUND)
  add_executable(iolens-mpi mpi/main.c)
  target_link_libraries(iolens-mpi PRIVATE iolens_mpi)
  set_target_properties(iolens-mpi PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin"
                        INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS iolens-mpi DESTINATION bin)
endif()
install(DIRECTORY include/iolens DESTINATION include)
