find_package(pybind11 3.0 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
# NO_EXTRAS: link-time optimisation would mix code built for different instruction sets.
pybind11_add_module(_core NO_EXTRAS ${sources})
target_link_libraries(_core PRIVATE fastcurve::fastcurve)
target_compile_options(_core PRIVATE ${FASTCURVE_WINDOWS_OPTIONS})
set_target_properties(_core PROPERTIES UNITY_BUILD ${FASTCURVE_UNITY} UNITY_BUILD_BATCH_SIZE 0)
install(TARGETS _core DESTINATION .)
