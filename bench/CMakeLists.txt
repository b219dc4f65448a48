add_executable(generate_logs generate.c generate_file.c)
target_link_libraries(generate_logs PRIVATE iolens_core PkgConfig::deflate)
