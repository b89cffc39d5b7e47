cmake_minimum_required(VERSION 3.20)
project(cclosim VERSION 0.1.0 LANGUAGES C)

option(CCLOSIM_TESTS "Build the tests, if cmocka is there" ON)
option(CCLOSIM_WERROR "Treat warnings as errors" OFF)
option(CCLOSIM_TRACING "Build the trace points; scripts/bench leaves them out to measure them" ON)
option(CCLOSIM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Assertions stay on: a simulator that is wrong in silence is worse than one that stops.
set(CMAKE_C_FLAGS_RELEASE "-O3 -g")

# The hot path crosses many small files.
if(NOT DEFINED CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE)
  include(CheckIPOSupported)
  check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE)
endif()

add_compile_definitions(_GNU_SOURCE)
add_compile_options(
  -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
  -Wformat=2 -Wundef -Wvla -Wwrite-strings -ffp-contract=off)
include_directories(${PROJECT_SOURCE_DIR})
if(NOT CCLOSIM_TRACING)
  add_compile_definitions(CCLOSIM_NO_TRACING)
endif()
if(CCLOSIM_WERROR)
  add_compile_options(-Werror)
endif()
if(CCLOSIM_SANITIZE)
  add_compile_options(
    -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(ZMQ REQUIRED IMPORTED_TARGET libzmq)
pkg_check_modules(YAJL REQUIRED IMPORTED_TARGET yajl)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)

# CMake reads the flags of libzmq's own dependencies differently the second time, which would
# rebuild everything. None of them is needed.
set_target_properties(PkgConfig::ZMQ PROPERTIES
  INTERFACE_COMPILE_OPTIONS "" INTERFACE_INCLUDE_DIRECTORIES "${ZMQ_INCLUDEDIR}")

# The static library gives just the context switch, and no C++ runtime.
find_library(BOOST_CONTEXT NAMES libboost_context.a REQUIRED)

# One target for each layer. It links only to the layers that it may include.
function(add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
  list(FILTER sources EXCLUDE REGEX "/cli/(cclosim|cclo_emu)\\.c$")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

add_layer(core ${BOOST_CONTEXT})
add_layer(traces core PkgConfig::ZSTD PkgConfig::XXHASH)
add_layer(net traces)
add_layer(model net)
add_layer(rtl model ${CMAKE_DL_LIBS})
add_layer(host core)
add_layer(sim rtl host PkgConfig::ZMQ PkgConfig::YAJL PkgConfig::YAML m)
set_target_properties(host PROPERTIES OUTPUT_NAME cclo)
include(rtl/wave/fst.cmake)

foreach(program cclosim cclo_emu)
  add_executable(${program} sim/cli/${program}.c)
  target_link_libraries(${program} PRIVATE sim)
  target_compile_definitions(${program} PRIVATE CCLOSIM_VERSION="${PROJECT_VERSION}")
endforeach()

add_executable(example_in_process examples/in_process.c)
target_link_libraries(example_in_process PRIVATE sim)

if(CCLOSIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
