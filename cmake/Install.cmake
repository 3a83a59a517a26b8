# What `cmake --install` puts in place, and the .deb that `cpack` makes of it.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# Libraries from modules or conda are then found without loading those again.  The build has the same path,
# since CMake would else pad it with an empty entry, which has the loader search the working folder.
set_target_properties(pendsweep library PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS pendsweep)
install(TARGETS library EXPORT pendsweep INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY include/pendsweep TYPE INCLUDE)

# The library's own dependencies are private, so its exported target is the whole package.
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/pendsweep")
install(EXPORT pendsweep NAMESPACE pendsweep:: FILE pendsweep-config.cmake DESTINATION "${package_folder}")
write_basic_package_version_file(pendsweep-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/pendsweep-config-version.cmake" DESTINATION "${package_folder}")

# Relative, because the prefix can still change: `cmake --install --prefix`, or a .deb.
file(RELATIVE_PATH headers_from_pkgconfig "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/pendsweep.pc.in pendsweep.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/pendsweep.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

configure_file(docs/pendsweep.1.in pendsweep.1 @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/pendsweep.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES LICENSE docs/example.c TYPE DOC)
install(DIRECTORY jobs DESTINATION "${CMAKE_INSTALL_DATADIR}/pendsweep" USE_SOURCE_PERMISSIONS
        FILES_MATCHING REGEX "\\.(yaml|slurm|pbs)$")

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The pendsweep maintainers")
set(CPACK_PACKAGE_DESCRIPTION "Integrates coupled, driven and elastic pendulums over a grid of parameters,
on one computer or across a cluster. With the C library and example studies.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "openmpi-bin, gcc, libc6-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS netcdf-bin)
include(CPack)
