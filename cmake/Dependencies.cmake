find_package(Threads REQUIRED)
find_package(BZip2 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(archive REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(deflate REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(lapacke REQUIRED lapacke)
pkg_check_modules(cmocka IMPORTED_TARGET cmocka)

# These two ship no pkg-config file.
foreach(name IN ITEMS ltdl csv)
  find_path(${name}_INCLUDE_DIR ${name}.h REQUIRED)
  find_library(${name}_LIBRARY ${name} REQUIRED)
  add_library(external::${name} UNKNOWN IMPORTED)
  set_target_properties(external::${name} PROPERTIES IMPORTED_LOCATION "${${name}_LIBRARY}"
                        INTERFACE_INCLUDE_DIRECTORIES "${${name}_INCLUDE_DIR}")
endforeach()

if(IOLENS_MPI)
  find_package(MPI REQUIRED COMPONENTS C)
endif()
