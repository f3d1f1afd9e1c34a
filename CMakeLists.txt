cmake_minimum_required(VERSION 3.21...4.1)

# pyproject.toml holds the one copy of the version.
file(STRINGS pyproject.toml version_line REGEX "^version = ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(fastcurve VERSION ${version} LANGUAGES CXX)

option(FASTCURVE_PYTHON "Build the Python extension" OFF)
option(FASTCURVE_TESTS "Build the C++ tests" OFF)
option(FASTCURVE_INSTALL "Install the library and its CMake package" ${PROJECT_IS_TOP_LEVEL})

# Most of a file's compile time goes to Eigen or pybind11, so whole folders compile far faster. But
# editors, which read compile_commands.json, need a command for each file.
set(unity ON)
if(PROJECT_IS_TOP_LEVEL AND CMAKE_EXPORT_COMPILE_COMMANDS)
  set(unity OFF)
endif()
option(FASTCURVE_UNITY "Compile each source folder as one translation unit" ${unity})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# A whole folder needs more sections than a plain Windows object file has, and sources are UTF-8.
if(MSVC)
  set(FASTCURVE_WINDOWS_OPTIONS /bigobj /utf-8)
elseif(MINGW)
  set(FASTCURVE_WINDOWS_OPTIONS -Wa,-mbig-obj)
endif()

if(FASTCURVE_PYTHON)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
endif()
include(third_party/eigen.cmake)

add_subdirectory(cpp)
if(FASTCURVE_INSTALL)
  include(cpp/cmake/install.cmake)
endif()
if(FASTCURVE_PYTHON)
  add_subdirectory(python/bindings)
endif()
if(FASTCURVE_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()
