#   cmake -S benchmarks/cpp -B build/benchmark && cmake --build build/benchmark && build/benchmark/map
cmake_minimum_required(VERSION 3.21...4.1)
project(fastcurve_benchmark LANGUAGES CXX)

set(CMAKE_BUILD_TYPE Release)
add_subdirectory(../.. fastcurve)

add_executable(map map.cpp)
target_link_libraries(map PRIVATE fastcurve::fastcurve)
target_compile_options(map PRIVATE -O3 -march=native)  # for the textbook recipe; not the library
