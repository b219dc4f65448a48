# Builds the example plugins against an installed iolens, as anyone's own would be:
#     cmake -S examples/plugins -B example-plugins -DCMAKE_PREFIX_PATH=PREFIX
#     cmake --build example-plugins
cmake_minimum_required(VERSION 4.4)
project(iolens_examples LANGUAGES C CXX)

set(CMAKE_C_STANDARD 23)
set(CMAKE_CXX_STANDARD 23)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(iolens REQUIRED)

iolens_add_plugin(bands bands.c)
iolens_add_plugin(dbscan dbscan.cpp)
iolens_add_plugin(dunn dunn.c)
iolens_add_plugin(mrmr mrmr.c)
iolens_add_plugin(swf swf.c)
