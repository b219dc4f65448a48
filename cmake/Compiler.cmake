# Clang serves for fuzzing.
if(NOT (CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 16) AND
   NOT (CMAKE_C_COMPILER_ID STREQUAL Clang AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 22))
  message(FATAL_ERROR "iolens needs GCC 16 or later, but ${CMAKE_C_COMPILER} is "
          "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}. Delete ${PROJECT_BINARY_DIR}, and put "
          "a newer compiler first on your PATH, or name it in CC and CXX.")
endif()

set(CMAKE_C_STANDARD 23)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# CMake leaves out a standard that is GCC's default, but clang-tidy needs to be told.
add_compile_options($<$<COMPILE_LANGUAGE:C>:-std=gnu23>)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wvla -Wno-missing-field-initializers
                    -fno-math-errno
                    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")

if(IOLENS_WERROR)
  add_compile_options(-Werror)
endif()

if(IOLENS_SANITIZE)
  set(IOLENS_SANITIZER_FLAGS -fsanitize=address,undefined,float-cast-overflow
                             -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_options(${IOLENS_SANITIZER_FLAGS})
  add_link_options(${IOLENS_SANITIZER_FLAGS})
endif()

if(IOLENS_SANITIZE_THREADS)
  if(IOLENS_SANITIZE)
    message(FATAL_ERROR "IOLENS_SANITIZE_THREADS=ON cannot be combined with IOLENS_SANITIZE=ON. "
            "Use a separate build directory for each.")
  endif()
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
endif()
