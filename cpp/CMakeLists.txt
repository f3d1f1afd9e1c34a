find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS src/*.isa.cpp)
list(REMOVE_ITEM sources ${kernels})

add_library(fastcurve STATIC ${sources})
add_library(fastcurve::fastcurve ALIAS fastcurve)
target_include_directories(fastcurve PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_link_libraries(fastcurve PUBLIC $<BUILD_INTERFACE:fastcurve_eigen> PRIVATE Threads::Threads)
# The library's Eigen has a private name, so the linker cannot swap in the caller's, which may be
# another version or built with other flags.
target_compile_definitions(fastcurve PRIVATE
  Eigen=fastcurve_eigen EIGEN_MPL2_ONLY FASTCURVE_VERSION="${PROJECT_VERSION}")

# The files of one folder share a translation unit, so their private names must differ.
set_target_properties(fastcurve PROPERTIES UNITY_BUILD ${FASTCURVE_UNITY} UNITY_BUILD_MODE GROUP)
foreach(source ${sources})
  get_filename_component(folder ${source} DIRECTORY)
  file(RELATIVE_PATH folder ${CMAKE_CURRENT_SOURCE_DIR}/src ${folder})
  string(REPLACE "/" "_" folder ${folder})
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  set(warnings -Wall -Wextra -Wpedantic)
  if(CMAKE_CXX_COMPILER_ID MATCHES Clang)  # hot loops join conditions by &, which cannot branch
    list(APPEND warnings -Wno-bitwise-instead-of-logical -Wno-bitwise-conditional-parentheses)
  endif()
else()
  set(warnings -w)  # the caller's warning flags are meant for the caller's code
endif()

# Only Microsoft's own compiler lacks GCC's options and vector types; clang-cl takes them by /clang:.
string(COMPARE EQUAL "${CMAKE_CXX_COMPILER_ID}" MSVC microsoft)
function(fastcurve_gnu_options target)
  if(MSVC)
    list(TRANSFORM ARGN PREPEND /clang:)
  endif()
  target_compile_options(${target} PRIVATE ${ARGN})
endfunction()

# `contract` says whether a * b + c may become one instruction: the kernels want that, and
# double-double arithmetic must not have it.
function(fastcurve_configure target contract)
  target_compile_features(${target} PUBLIC cxx_std_17)
  target_include_directories(${target} PRIVATE src)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
    INTERPROCEDURAL_OPTIMIZATION OFF)  # it would mix code built with different flags
  target_compile_options(${target} PRIVATE ${FASTCURVE_WINDOWS_OPTIONS})
  if(NOT microsoft)
    fastcurve_gnu_options(${target}
      ${warnings} -fno-fast-math -fno-math-errno -fno-trapping-math -ffp-contract=${contract})
  elseif(MSVC_VERSION LESS 1930)  # until then, /fp:precise allowed contraction
    target_compile_options(${target} PRIVATE /fp:strict)
  else()
    target_compile_options(${target} PRIVATE /fp:precise)
  endif()
  if(NOT MSVC)  # a caller who names no build type has not asked for slow fits
    target_compile_options(${target} PRIVATE $<$<CONFIG:>:-O3>)
  endif()
endfunction()
fastcurve_configure(fastcurve off)

# The kernels, compiled once for each instruction set. `lanes` is doubles per vector.
function(fastcurve_add_kernels name lanes)
  add_library(fastcurve_${name} OBJECT ${kernels})
  target_include_directories(fastcurve_${name} PRIVATE include)
  target_link_libraries(fastcurve_${name} PRIVATE fastcurve_eigen)
  fastcurve_configure(fastcurve_${name} fast)
  set_target_properties(fastcurve_${name} PROPERTIES UNITY_BUILD OFF)
  target_compile_definitions(fastcurve_${name} PRIVATE
    FASTCURVE_ISA=${name} FASTCURVE_LANES=${lanes} Eigen=fastcurve_eigen_${name} EIGEN_MPL2_ONLY)
  fastcurve_gnu_options(fastcurve_${name} ${ARGN})
  target_sources(fastcurve PRIVATE $<TARGET_OBJECTS:fastcurve_${name}>)
endfunction()

if(microsoft)
  set(lanes 1)  # plain loops: no vector extensions
else()
  set(lanes 2)
endif()
set(FASTCURVE_BASELINE_LANES ${lanes} CACHE STRING "Doubles per vector in the baseline kernels")
fastcurve_add_kernels(baseline ${FASTCURVE_BASELINE_LANES})

# The compiler knows its target, which CMAKE_SYSTEM_PROCESSOR may not in a cross build.
list(LENGTH CMAKE_OSX_ARCHITECTURES architectures)
if(architectures GREATER 1 AND "x86_64" IN_LIST CMAKE_OSX_ARCHITECTURES)
  set(universal ON)
else()
  set(universal OFF)
  include(CheckCXXSourceCompiles)
  check_cxx_source_compiles("#ifndef __x86_64__\n#error\n#endif\nint main() {}" FASTCURVE_X86_64)
endif()
if(universal OR FASTCURVE_X86_64)
  set(avx2 -mavx2 -mfma)
  set(avx512 -mavx512f -mavx512dq -mfma -mprefer-vector-width=512)
  foreach(options avx2 avx512)
    if(universal)
      list(TRANSFORM ${options} PREPEND "SHELL:-Xarch_x86_64 ")
    elseif((MINGW OR CYGWIN) AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
      # GCC spills wide vectors as if Windows aligned the stack for them.
      list(APPEND ${options} -Wa,-muse-unaligned-vector-move)
    endif()
  endforeach()
  fastcurve_add_kernels(avx2 4 ${avx2})
  fastcurve_add_kernels(avx512 8 ${avx512})
  target_compile_definitions(fastcurve PRIVATE FASTCURVE_X86_KERNELS)
endif()
