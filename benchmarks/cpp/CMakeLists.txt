#   cmake -S benchmarks/cpp -B build/benchmark && cmake --build build/benchmark
#   build/benchmark/timings [WORD...]
cmake_minimum_required(VERSION 3.21...4.1)
project(fastcurve_benchmark LANGUAGES CXX)

set(CMAKE_BUILD_TYPE Release)
add_subdirectory(../.. fastcurve)

add_executable(timings timings.cpp)
target_link_libraries(timings PRIVATE fastcurve::fastcurve)
target_compile_options(timings PRIVATE -O3 -march=native)  # for the peers; not the library
