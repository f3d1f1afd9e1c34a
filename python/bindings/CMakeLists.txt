find_package(pybind11 3.0 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
# NO_EXTRAS: link-time optimisation would mix code built for different instruction sets.
pybind11_add_module(_core NO_EXTRAS ${sources})
target_link_libraries(_core PRIVATE fastcurve::fastcurve)
install(TARGETS _core DESTINATION fastcurve)
install(FILES "${PROJECT_SOURCE_DIR}/third_party/README.md" DESTINATION fastcurve RENAME NOTICE.md)
