# With IOLENS_FUZZ the targets run under libFuzzer (see fuzz/run). Without it they get a seeded
# mutator, and are tests.
option(IOLENS_FUZZ "Link the fuzzing targets with libFuzzer" OFF)

add_executable(fuzz_write_logs write_logs.c)
target_link_libraries(fuzz_write_logs PRIVATE test_support)
add_test(NAME fuzz/seed COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/seed" "${PROJECT_BINARY_DIR}" seeds)
set_tests_properties(fuzz/seed PROPERTIES FIXTURES_SETUP fuzz_seeds)

add_library(fuzz_mutator OBJECT mutator.c)
target_link_libraries(fuzz_mutator PRIVATE test_support)

foreach(name IN ITEMS log table pipeline model)
  add_executable(fuzz_${name} ${name}.c target.c)
  target_link_libraries(fuzz_${name} PRIVATE iolens_core)
  if(IOLENS_FUZZ)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer -rdynamic)
  else()
    target_link_libraries(fuzz_${name} PRIVATE fuzz_mutator test_support)
  endif()
endforeach()

foreach(corpus IN ITEMS log-binary log-text table-csv table-sacct pipeline model)
  string(REGEX REPLACE "-.*" "" name ${corpus})
  if(NOT IOLENS_FUZZ)
    add_test(NAME fuzz/${corpus} COMMAND fuzz_${name} seeds/${corpus} 1500)
    set_tests_properties(fuzz/${corpus} PROPERTIES FIXTURES_REQUIRED fuzz_seeds TIMEOUT 300
                         ENVIRONMENT IOLENS_LIMITS=runs=2000)
  endif()
endforeach()
