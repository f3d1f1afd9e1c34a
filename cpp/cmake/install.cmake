# The library, its headers and a relocatable CMake package. The wheel holds the same files.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/fastcurve")
set(eigen_copy "${CMAKE_INSTALL_INCLUDEDIR}/fastcurve/third_party")

install(TARGETS fastcurve EXPORT fastcurveTargets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT fastcurveTargets NAMESPACE fastcurve:: DESTINATION "${package_dir}")
install(DIRECTORY cpp/include/fastcurve TYPE INCLUDE)
if(FASTCURVE_EIGEN_DIR)
  install(DIRECTORY "${FASTCURVE_EIGEN_DIR}/Eigen" DESTINATION "${eigen_copy}")
endif()
install(FILES third_party/README.md DESTINATION "${CMAKE_INSTALL_DATADIR}/fastcurve" RENAME NOTICE.md)

configure_package_config_file(cpp/cmake/fastcurveConfig.cmake.in package/fastcurveConfig.cmake
  INSTALL_DESTINATION "${package_dir}" PATH_VARS eigen_copy
  NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(package/fastcurveConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY "${PROJECT_BINARY_DIR}/package/" DESTINATION "${package_dir}")
install(FILES cpp/cmake/find_eigen.cmake DESTINATION "${package_dir}")
