file(GLOB sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${sources})
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PUBLIC
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}"
  SHARED_DIR="${IOLENS_SHARED_DIR}" C_COMPILER="${CMAKE_C_COMPILER}")
target_link_libraries(test_support PUBLIC iolens_core iolens_timeline PkgConfig::cmocka external::csv
                      PkgConfig::deflate BZip2::BZip2)

# One module in `directory` for each source that fits the patterns, with nothing but a header.
function(test_modules directory include)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    add_library(${directory}_${name} MODULE ${source})
    target_include_directories(${directory}_${name} PRIVATE ${include})
    target_link_libraries(${directory}_${name} PRIVATE m)
    set_target_properties(${directory}_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                          LIBRARY_OUTPUT_DIRECTORY ${directory})
  endforeach()
endfunction()

test_modules(fixtures ../framework/include fixtures/*.c)
test_modules(broken ../framework/include fixtures/broken/*.c)
test_modules(templates ../framework/include ../templates/*.c) # For the warnings and for clang-tidy.
# The header as it was released. Plugins built with it must keep working, so it is never edited.
test_modules(examples fixtures/abi-1 ../examples/plugins/*.c ../examples/plugins/*.cpp)

# The tests that cover the thread pool, parallel ingest and parallel fits. A ThreadSanitizer build
# has no others: many limit memory or crash a worker process on purpose.
set(threaded_tests framework/runtime framework/threads plugins/reference)

file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.c)
if(IOLENS_SANITIZE_THREADS)
  list(TRANSFORM threaded_tests APPEND _test.c OUTPUT_VARIABLE tests)
endif()
foreach(source IN LISTS tests)
  string(REGEX REPLACE "_test\\.c$" "" name ${source})
  string(REPLACE "/" "_" target test_${name})
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${target})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 SKIP_REGULAR_EXPRESSION "no public data|built without MPI")
endforeach()
set_tests_properties(${threaded_tests} PROPERTIES LABELS threaded)
if(NOT IOLENS_SANITIZE_THREADS)
  set_tests_properties(plugins/public_data PROPERTIES COST 100) # The longest starts first.
endif()

add_library(test_disable_fork OBJECT sanitizer/disable_fork.c)
target_link_libraries(test_disable_fork PRIVATE iolens_core)
if(IOLENS_SANITIZE_THREADS)
  target_sources(iolens PRIVATE $<TARGET_OBJECTS:test_disable_fork>)
endif()
