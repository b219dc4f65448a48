# Code that both the core and the plugins use. Each links its own copy.
file(GLOB sources CONFIGURE_DEPENDS common/*.c)
add_library(iolens_common STATIC ${sources})
target_include_directories(iolens_common PUBLIC . ../framework/include)
target_link_libraries(iolens_common PUBLIC m)

# LAPACKE is not linked: linalg/eigen.c loads it on first use.
file(GLOB sources CONFIGURE_DEPENDS linalg/*.c)
add_library(iolens_linalg STATIC ${sources})
target_include_directories(iolens_linalg SYSTEM PRIVATE ${lapacke_INCLUDE_DIRS})
target_compile_definitions(iolens_linalg PRIVATE LAPACKE_DIRECTORY="${lapacke_LIBDIR}")
target_link_libraries(iolens_linalg PUBLIC iolens_common Threads::Threads ${CMAKE_DL_LIBS})
