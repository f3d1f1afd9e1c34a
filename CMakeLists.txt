cmake_minimum_required(VERSION 3.19...4.1)

# pyproject.toml holds the one copy of the version.
file(STRINGS pyproject.toml version_line REGEX "^version = ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(fastcurve VERSION ${version} LANGUAGES CXX)

option(FASTCURVE_PYTHON "Build the Python extension" OFF)
option(FASTCURVE_TESTS "Build the C++ tests" OFF)

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

if(FASTCURVE_PYTHON)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
endif()
include(third_party/eigen.cmake)

add_subdirectory(cpp)
if(FASTCURVE_PYTHON)
  add_subdirectory(python/bindings)
endif()
if(FASTCURVE_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()
