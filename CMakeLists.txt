cmake_minimum_required(VERSION 4.4)
project(iolens VERSION 0.3.0 LANGUAGES C
        DESCRIPTION "Finds the kinds of I/O workload in a supercomputer's job logs")

option(BUILD_TESTING "Build the tests, if cmocka is installed" ON)
option(IOLENS_MPI "Also build iolens-mpi" OFF)
option(IOLENS_WERROR "Treat warnings as errors" OFF)
option(IOLENS_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(IOLENS_SANITIZE_THREADS "Build with ThreadSanitizer" OFF)
set(IOLENS_SHARED_DIR "${PROJECT_SOURCE_DIR}/../shared"
    CACHE PATH "Public logs and tables for further tests, which are skipped without them")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)

# The build tree is laid out like an installation, so the program finds its parts in one way.
set(IOLENS_PLUGIN_DIRECTORY lib/iolens/plugins)
set(IOLENS_PIPELINE_DIRECTORY share/iolens/pipelines)
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/iolens")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/framework/include" "${PROJECT_BINARY_DIR}/include" SYMBOLIC)
foreach(directory IN ITEMS pipelines examples templates)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${directory}" "${PROJECT_BINARY_DIR}/share/iolens/${directory}"
       SYMBOLIC)
  install(DIRECTORY ${directory} DESTINATION share/iolens PATTERN build EXCLUDE)
endforeach()

add_subdirectory(lib)
add_subdirectory(framework)
add_custom_target(product DEPENDS iolens) # The program and its plugins, without the tests.
add_subdirectory(plugins)
include(cmake/Packaging.cmake)

if(BUILD_TESTING AND cmocka_FOUND)
  enable_testing()
  enable_language(CXX) # For one example plugin.
  add_subdirectory(tests)
  foreach(directory IN ITEMS bench fuzz)
    if(EXISTS "${PROJECT_SOURCE_DIR}/${directory}/CMakeLists.txt" AND NOT IOLENS_SANITIZE_THREADS)
      add_subdirectory(${directory})
    endif()
  endforeach()
endif()
