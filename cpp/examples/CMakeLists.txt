# A project of its own, as yours would be. Tell it where fastcurve is, in one of three ways:
#   -DFASTCURVE_SOURCE=<a clone>
#   -DCMAKE_PREFIX_PATH=<where `cmake --install` put it>
#   -Dfastcurve_DIR="$(python -m fastcurve --cmake-dir)"
cmake_minimum_required(VERSION 3.21...4.1)
project(fastcurve_examples LANGUAGES CXX)

if(FASTCURVE_SOURCE)
  add_subdirectory("${FASTCURVE_SOURCE}" fastcurve)
else()
  find_package(fastcurve CONFIG REQUIRED)
endif()

foreach(name map fits)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE fastcurve::fastcurve)
endforeach()
