cmake_minimum_required(VERSION 4.4)
project(my_method LANGUAGES C)

set(CMAKE_C_STANDARD 23)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()

# The hint is the iolens that wrote this file. For another, use -DCMAKE_PREFIX_PATH=PREFIX.
find_package(iolens REQUIRED HINTS "@IOLENS_PREFIX@")

# Builds my_method.so. Add libraries with target_link_libraries(my_method_plugin PRIVATE ...).
iolens_add_plugin(my_method my_method.c)
