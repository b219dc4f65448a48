# What is installed beside the program, and the packages. No installed file names its prefix.
include(CMakePackageConfigHelpers)
set(config "${PROJECT_BINARY_DIR}/lib/cmake/iolens")
configure_file(packaging/iolensConfig.cmake "${config}/iolensConfig.cmake" COPYONLY)
write_basic_package_version_file("${config}/iolensConfigVersion.cmake"
                                 COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
configure_file(packaging/iolens.pc.in lib/pkgconfig/iolens.pc @ONLY)
install(DIRECTORY "${PROJECT_BINARY_DIR}/lib/cmake" "${PROJECT_BINARY_DIR}/lib/pkgconfig"
        DESTINATION lib)

install(FILES packaging/completion.bash DESTINATION share/bash-completion/completions RENAME iolens)
install(FILES packaging/completion.zsh DESTINATION share/zsh/site-functions RENAME _iolens)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/iolens)
install(DIRECTORY docs DESTINATION share/doc/iolens)

# The program describes itself, so these cannot be made for another kind of machine.
if(NOT CMAKE_CROSSCOMPILING)
  get_property(plugins GLOBAL PROPERTY IOLENS_PLUGINS)
  set(manual "${PROJECT_BINARY_DIR}/share/man/man1/iolens.1")
  set(schema "${PROJECT_BINARY_DIR}/share/iolens/pipeline.schema.json")
  add_custom_command(OUTPUT "${manual}" "${schema}"
                     COMMAND sh "${PROJECT_SOURCE_DIR}/packaging/describe" "${PROJECT_BINARY_DIR}"
                     DEPENDS iolens ${plugins} packaging/describe packaging/manual.awk
                             packaging/manual-end.1
                     VERBATIM)
  add_custom_target(descriptions ALL DEPENDS "${manual}" "${schema}")
  add_dependencies(product descriptions)
  install(FILES "${manual}" DESTINATION share/man/man1)
  install(FILES "${schema}" DESTINATION share/iolens)
  add_custom_target(reference
                    COMMAND "${CMAKE_COMMAND}" -E copy "${PROJECT_BINARY_DIR}/reference.md"
                            "${PROJECT_SOURCE_DIR}/docs/reference.md"
                    VERBATIM)
  add_dependencies(reference descriptions)
endif()

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_CONTACT "The iolens maintainers")
set(CPACK_PACKAGE_DESCRIPTION "It reads Darshan logs, clusters the jobs into workload classes, and
compares the methods that find them. Every method is a plugin.")
set(CPACK_PACKAGE_FILE_NAME "iolens-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "liblapacke, tzdata") # Neither is linked.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, gcc")
include(CPack)
