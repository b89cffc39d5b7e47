cmake_minimum_required(VERSION 3.20)
project(cclosim VERSION 0.1.0 LANGUAGES C)

option(CCLOSIM_TESTS "Build the tests, if cmocka is there" ON)
option(CCLOSIM_WERROR "Treat warnings as errors" OFF)
option(CCLOSIM_TRACING "Build the trace points; scripts/bench leaves them out to measure them" ON)
option(CCLOSIM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(CCLOSIM_SANITIZE_THREADS "Build with ThreadSanitizer, which excludes the other two" OFF)
option(CCLOSIM_FUZZ "Link the fuzz targets with libFuzzer, as scripts/fuzz does; needs clang" OFF)
option(CCLOSIM_RTL "Build the RTL engines, if Verilator and a C++ compiler are there" ON)
option(CCLOSIM_SYSTEMC "Build the systemc engine too, if SystemC is there" ON)
option(CCLOSIM_MPI "Let sweep and explore work under mpirun, if MPI is there" ON)
set(CCLOSIM_COYOTE_DIR "" CACHE PATH
  "The sw folder of Coyote v1, to build the coyote backend for real cards and not for the stand-in")
option(CCLOSIM_RTL_COVERAGE "Have the rtl engine write line coverage to $CCLOSIM_COVERAGE_DIR" OFF)
set(CCLOSIM_MODULES_FROM "" CACHE PATH
  "Another build tree, whose RTL engines and test plug-ins this one uses in place of its own")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The layers go into shared objects too, each of which exports only its own few names.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Assertions stay on: a simulator that is wrong in silence is worse than one that stops.
string(REPLACE "-DNDEBUG" "-g" CMAKE_C_FLAGS_RELEASE "${CMAKE_C_FLAGS_RELEASE}")

# The hot path crosses many small files.
if(NOT DEFINED CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE)
  include(CheckIPOSupported)
  check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE)
endif()

# These are for our C. Modules are C++, much of it generated, and have flags of their own.
function(add_c_options)
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:${ARGN}>")
endfunction()

add_c_options(
  -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
  -Wformat=2 -Wundef -Wvla -Wwrite-strings -ffp-contract=off -fno-semantic-interposition)
# gcc would copy and clear packets and pages with string instructions, which are slow to start.
include(CheckCCompilerFlag)
check_c_compiler_flag(-mstringop-strategy=libcall has_string_strategy)
if(has_string_strategy)
  add_c_options(-mstringop-strategy=libcall)
endif()
add_compile_definitions(_GNU_SOURCE)
include_directories(${PROJECT_SOURCE_DIR})
# Optimising each test program as a whole would take minutes, so objects hold plain code too.
if(CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE AND CMAKE_C_COMPILER_ID STREQUAL GNU)
  set(tests_skip_lto TRUE)
  list(TRANSFORM CMAKE_C_COMPILE_OPTIONS_IPO REPLACE "-fno-fat-lto-objects" "-ffat-lto-objects")
endif()
if(NOT CCLOSIM_TRACING)
  add_compile_definitions(CCLOSIM_NO_TRACING)
endif()
if(CCLOSIM_WERROR)
  add_c_options(-Werror)
endif()
if(CCLOSIM_SANITIZE)
  add_c_options(-O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  # AddressSanitizer intercepts exceptions, and passes a module's on only if it has found the C++
  # runtime at the start.
  add_link_options("$<$<LINK_LANGUAGE:C>:-fsanitize=address,undefined>"
    "$<$<LINK_LANGUAGE:C>:-Wl,--push-state,--no-as-needed,-l:libstdc++.so.6,--pop-state>")
endif()
if(CCLOSIM_SANITIZE_THREADS)
  if(CCLOSIM_SANITIZE)
    message(FATAL_ERROR "CCLOSIM_SANITIZE and CCLOSIM_SANITIZE_THREADS need a build folder each")
  endif()
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
endif()
if(CCLOSIM_FUZZ)
  add_c_options(-fsanitize=fuzzer-no-link)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(ZMQ REQUIRED IMPORTED_TARGET libzmq)
pkg_check_modules(YAJL REQUIRED IMPORTED_TARGET yajl)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(EXPAT REQUIRED IMPORTED_TARGET expat)
pkg_check_modules(PCAP REQUIRED IMPORTED_TARGET libpcap)
pkg_check_modules(CMINPACK REQUIRED IMPORTED_TARGET cminpack)
pkg_check_modules(DEFLATE REQUIRED IMPORTED_TARGET libdeflate)

# CMake reads the flags of these libraries' own dependencies differently the second time, which
# would rebuild everything. None of them is needed.
foreach(library ZMQ PCAP)
  set_target_properties(PkgConfig::${library} PROPERTIES
    INTERFACE_COMPILE_OPTIONS "" INTERFACE_INCLUDE_DIRECTORIES "${${library}_INCLUDEDIR}")
endforeach()

# The static library gives just the context switch, and no C++ runtime.
find_library(BOOST_CONTEXT NAMES libboost_context.a REQUIRED)

set(CCLOSIM_HAS_VERILATOR FALSE)
set(CCLOSIM_HAS_SYSTEMC FALSE)
include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
else()
  # So that the next configuration looks again.
  unset(CMAKE_CXX_COMPILER CACHE)
endif()
if(CMAKE_CXX_COMPILER AND CCLOSIM_RTL AND NOT CCLOSIM_MODULES_FROM)
  if(NOT CCLOSIM_SYSTEMC)
    set(CMAKE_DISABLE_FIND_PACKAGE_SystemC ON)
  endif()
  include(rtl/plugin/cmake/cclosim.cmake)
endif()

set(module_folder lib/cclosim)
set(module_tree ${PROJECT_BINARY_DIR})
if(CCLOSIM_MODULES_FROM)
  get_filename_component(module_tree ${CCLOSIM_MODULES_FROM} ABSOLUTE)
endif()

# One target for each layer. It links only to the layers that it may include.
function(add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
  list(FILTER sources EXCLUDE REGEX "/cli/(cclosim|cclo_emu|cluster_module|team/mpi_module)\\.c$|/host/backends/")
  list(FILTER sources EXCLUDE REGEX "/core/json_(parse|tree)\\.c$")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

add_layer(core ${BOOST_CONTEXT} m ${CMAKE_DL_LIBS})
# Apart from the rest of core, so that libcclo needs no yajl.
add_library(json STATIC core/json_parse.c core/json_tree.c)
target_link_libraries(json PUBLIC core PkgConfig::YAJL)
add_layer(traces core PkgConfig::ZSTD PkgConfig::XXHASH)
add_layer(net traces PkgConfig::PCAP PkgConfig::DEFLATE)
add_layer(model net)
add_layer(rtl model -pthread)
add_layer(host core)
add_layer(sim rtl host json PkgConfig::ZMQ PkgConfig::YAML PkgConfig::EXPAT
  PkgConfig::CMINPACK)
set_target_properties(host PROPERTIES OUTPUT_NAME cclo)
include(rtl/wave/fst.cmake)

foreach(program cclosim cclo_emu)
  add_executable(${program} sim/cli/${program}.c)
  target_link_libraries(${program} PRIVATE sim)
  target_compile_definitions(${program} PRIVATE CCLOSIM_VERSION="${PROJECT_VERSION}")
  # By this hash a sweep knows which build has made a result.
  target_link_options(${program} PRIVATE LINKER:--build-id)
  install(TARGETS ${program} DESTINATION bin)
endforeach()

install(FILES share/wireshark/cclo.lua DESTINATION share/cclosim/wireshark)

add_subdirectory(rtl)
add_dependencies(cclosim modules)
add_dependencies(cclo_emu modules)

add_subdirectory(packaging)

add_subdirectory(host)
add_module(cluster cclo_simulator sim/cli/cluster_module.c)
target_link_libraries(cluster PRIVATE sim)
add_dependencies(cluster modules)

if(CCLOSIM_MPI)
  find_package(MPI QUIET COMPONENTS C)
endif()
if(MPI_C_FOUND)
  add_module(mpi_module cclosim_mpi sim/cli/team/mpi_module.c)
  set_target_properties(mpi_module PROPERTIES OUTPUT_NAME mpi)
  target_link_libraries(mpi_module PRIVATE MPI::MPI_C)
  add_dependencies(cclosim mpi_module)
else()
  message(STATUS "sweep and explore cannot work under mpirun: that needs libopenmpi-dev")
endif()

foreach(example allreduce in_process persistent_bsend)
  add_executable(example_${example} examples/${example}.c)
  target_link_libraries(example_${example} PRIVATE cclo)
endforeach()

# Firmware is built as users build theirs: on its own, and with no sanitizer.
function(add_firmware target file)
  add_library(${target} MODULE ${ARGN})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/sim/firmware/include)
  target_compile_options(${target} PRIVATE -fstack-clash-protection -fno-sanitize=all)
  target_link_options(${target} PRIVATE -fno-sanitize=all)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${file}
    INTERPROCEDURAL_OPTIMIZATION_RELEASE OFF LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/firmware)
endfunction()

add_firmware(example_firmware chain examples/firmware/chain.c)

if(CCLOSIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
