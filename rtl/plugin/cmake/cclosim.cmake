# cclosim_add_plugin, and the tools that it needs. docs/plugins.md describes it.
#
# Sets CCLOSIM_HAS_VERILATOR, CCLOSIM_HAS_SYSTEMC, CCLOSIM_HDL_DIR and CCLOSIM_HDL_SOURCES.
cmake_policy(VERSION 3.20)

get_filename_component(CCLOSIM_PLUGIN_ROOT "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(CCLOSIM_GLUE_DIR "${CCLOSIM_PLUGIN_ROOT}/rtl/plugin/glue")
set(CCLOSIM_HDL_DIR "${CCLOSIM_PLUGIN_ROOT}/rtl/hdl")

# Packages come before their users, and the data plane's own before the others.
file(GLOB_RECURSE CCLOSIM_HDL_SOURCES CONFIGURE_DEPENDS "${CCLOSIM_HDL_DIR}/*.sv")
foreach(_cclosim_first "_pkg\\.sv$" "/cclo_pkg\\.sv$")
  set(_cclosim_packages ${CCLOSIM_HDL_SOURCES})
  list(FILTER _cclosim_packages INCLUDE REGEX "${_cclosim_first}")
  list(PREPEND CCLOSIM_HDL_SOURCES ${_cclosim_packages})
endforeach()
list(REMOVE_DUPLICATES CCLOSIM_HDL_SOURCES)

# Verilator's own package would test a score of compiler flags, for a function that is not used.
set(CCLOSIM_HAS_VERILATOR FALSE)
if(NOT CMAKE_DISABLE_FIND_PACKAGE_verilator)
  find_program(CCLOSIM_VERILATOR verilator HINTS ENV VERILATOR_ROOT PATH_SUFFIXES bin)
  if(CCLOSIM_VERILATOR)
    execute_process(COMMAND "${CCLOSIM_VERILATOR}" --getenv VERILATOR_ROOT
      OUTPUT_VARIABLE CCLOSIM_VERILATOR_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    # This header came with Verilator 5.
    if(EXISTS "${CCLOSIM_VERILATOR_ROOT}/include/verilated_timing.h")
      set(CCLOSIM_HAS_VERILATOR TRUE)
    endif()
  endif()
endif()

set(CCLOSIM_HAS_SYSTEMC FALSE)
if(NOT CMAKE_DISABLE_FIND_PACKAGE_SystemC)
  find_path(CCLOSIM_SYSTEMC_INCLUDE_DIR systemc.h HINTS ENV SYSTEMC_HOME PATH_SUFFIXES include)
  find_library(CCLOSIM_SYSTEMC_LIBRARY systemc HINTS ENV SYSTEMC_HOME PATH_SUFFIXES lib lib-linux64)
  if(EXISTS "${CCLOSIM_SYSTEMC_INCLUDE_DIR}/systemc.h" AND EXISTS "${CCLOSIM_SYSTEMC_LIBRARY}")
    set(CCLOSIM_HAS_SYSTEMC TRUE)
  endif()
endif()

function(_cclosim_compile_for_module target)
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
    INTERPROCEDURAL_OPTIMIZATION OFF INTERPROCEDURAL_OPTIMIZATION_RELEASE OFF)
  target_include_directories(${target} PRIVATE "${CCLOSIM_PLUGIN_ROOT}")
  # A fortified printf has another name, and would get past wrapped.cpp.
  target_compile_options(${target} PRIVATE -U_FORTIFY_SOURCE)
endfunction()

# The libraries below are compiled once for all of a project's plug-ins.
function(_cclosim_add_library target type)
  add_library(${target} ${type} EXCLUDE_FROM_ALL ${ARGN})
  _cclosim_compile_for_module(${target})
  target_compile_options(${target} PRIVATE -O1 -g0)
endfunction()

function(_cclosim_link_entry plugin)
  if(NOT TARGET cclosim_entry)
    _cclosim_add_library(cclosim_entry OBJECT
      "${CCLOSIM_GLUE_DIR}/entry.cpp" "${CCLOSIM_GLUE_DIR}/wrapped.cpp")
  endif()
  target_link_libraries(${plugin} PRIVATE cclosim_entry)
  target_link_options(${plugin} PRIVATE
    "-Wl,--version-script=${CCLOSIM_GLUE_DIR}/exports.map" -Wl,--no-undefined
    -Wl,--wrap=stdout,--wrap=_ZSt4cout,--wrap=printf,--wrap=vprintf,--wrap=puts,--wrap=putchar
    -Wl,--wrap=exit)
endfunction()

function(_cclosim_link_verilator plugin with_coverage)
  set(include "${CCLOSIM_VERILATOR_ROOT}/include")
  if(NOT TARGET cclosim_verilator)
    _cclosim_add_library(cclosim_verilator STATIC "${CCLOSIM_GLUE_DIR}/verilator.cpp"
      "${include}/verilated_vcd_c.cpp" "${include}/verilated_dpi.cpp")
    target_include_directories(cclosim_verilator SYSTEM PUBLIC "${include}" "${include}/vltstd")
    target_compile_definitions(cclosim_verilator PUBLIC VL_TIME_CONTEXT)
    target_link_libraries(cclosim_verilator PUBLIC -pthread)
  endif()
  if(with_coverage)
    if(NOT TARGET cclosim_coverage)
      _cclosim_add_library(cclosim_coverage STATIC "${CCLOSIM_GLUE_DIR}/coverage.cpp")
      target_link_libraries(cclosim_coverage PUBLIC cclosim_verilator)
    endif()
    target_link_libraries(${plugin} PRIVATE cclosim_coverage)
  endif()
  target_link_libraries(${plugin} PRIVATE cclosim_verilator)
endfunction()

function(_cclosim_link_systemc plugin)
  if(NOT TARGET cclosim_systemc)
    _cclosim_add_library(cclosim_systemc OBJECT "${CCLOSIM_GLUE_DIR}/systemc.cpp")
    target_include_directories(cclosim_systemc SYSTEM PUBLIC "${CCLOSIM_SYSTEMC_INCLUDE_DIR}")
    target_link_libraries(cclosim_systemc PUBLIC "${CCLOSIM_SYSTEMC_LIBRARY}" -pthread)
  endif()
  target_link_libraries(${plugin} PRIVATE cclosim_systemc)
endfunction()

# Verilator cuts a file's name at its first space in messages. A relative path may have none.
function(_cclosim_relative_paths result)
  set(paths "")
  file(REAL_PATH "${CMAKE_CURRENT_SOURCE_DIR}" here)
  foreach(path IN LISTS ARGN)
    if(path MATCHES " ")
      file(REAL_PATH "${path}" path)
      file(RELATIVE_PATH path "${here}" "${path}")
    endif()
    list(APPEND paths "${path}")
  endforeach()
  set(${result} "${paths}" PARENT_SCOPE)
endfunction()

# This and the next two functions read the arguments of cclosim_add_plugin.
function(_cclosim_verilator_arguments result)
  set(arguments --top-module ${plugin_TOP} -O3 --assert --no-timing -Wno-fatal --relative-includes
    --x-assign 0 --x-initial 0 --timescale 1ns/1ps --timescale-override /1ps)
  if(plugin_SYSTEMC)
    list(APPEND arguments --sc --pins-sc-uint)
  else()
    list(APPEND arguments --cc)
  endif()
  if(NOT plugin_QUICK)
    list(APPEND arguments --trace --trace-structs --trace-max-width 4096 --no-trace-params)
  endif()
  if(plugin_COVERAGE)
    list(APPEND arguments --coverage-line)
  endif()
  list(TRANSFORM plugin_INCLUDE_DIRS PREPEND -I)
  list(TRANSFORM plugin_DEFINES PREPEND -D)
  list(TRANSFORM plugin_PARAMETERS PREPEND -G)
  _cclosim_relative_paths(sources ${hdl_sources})
  set(${result} ${arguments} ${plugin_INCLUDE_DIRS} ${plugin_DEFINES} ${plugin_PARAMETERS}
    ${plugin_VERILATOR_ARGS} ${sources} PARENT_SCOPE)
endfunction()

function(_cclosim_add_verilog plugin)
  set(script "${CCLOSIM_PLUGIN_ROOT}/rtl/plugin/cmake/verilate.cmake")
  set(glue rtl/plugin/glue/verilated_design.hpp)
  if(plugin_SYSTEMC)
    set(glue rtl/plugin/glue/verilated_systemc_design.hpp)
  endif()
  _cclosim_verilator_arguments(arguments)
  file(CONFIGURE OUTPUT "${folder}/settings.cmake" @ONLY CONTENT [[
set(VERILATOR [==[@CCLOSIM_VERILATOR@]==])
set(ARGUMENTS [==[@arguments@]==])
set(FOLDER [==[@folder@]==])
set(GLUE @glue@)
]])
  add_custom_command(OUTPUT "${folder}/fast.cpp" "${folder}/slow.cpp" "${folder}/whole.cpp"
    COMMAND "${CMAKE_COMMAND}" "-DSETTINGS=${folder}/settings.cmake" -P "${script}"
    DEPENDS ${hdl_sources} "${folder}/settings.cmake" "${script}"
    DEPFILE "${folder}/design.d"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Verilating ${plugin}" VERBATIM)

  set_source_files_properties("${folder}/fast.cpp" PROPERTIES COMPILE_OPTIONS "-w;-g0")
  set_source_files_properties("${folder}/slow.cpp" "${folder}/whole.cpp"
    PROPERTIES COMPILE_OPTIONS "-w;-g0;-O0")
  if(plugin_QUICK)
    target_sources(${plugin} PRIVATE "${folder}/whole.cpp")
  else()
    target_sources(${plugin} PRIVATE "${folder}/fast.cpp" "${folder}/slow.cpp")
  endif()
  target_include_directories(${plugin} PRIVATE "${folder}/model")
  target_compile_definitions(${plugin} PRIVATE VM_SC=$<BOOL:${plugin_SYSTEMC}>
    VM_TRACE=$<NOT:$<BOOL:${plugin_QUICK}>> VM_COVERAGE=$<BOOL:${plugin_COVERAGE}>)
  _cclosim_link_verilator(${plugin} ${plugin_COVERAGE})
endfunction()

function(_cclosim_add_systemc plugin)
  if(plugin_PARAMETERS OR plugin_VERILATOR_ARGS OR plugin_COVERAGE)
    message(FATAL_ERROR "${plugin}: PARAMETERS, VERILATOR_ARGS and COVERAGE need Verilog sources")
  endif()
  if(plugin_HEADER)
    get_filename_component(headers "${plugin_HEADER}" ABSOLUTE)
  else()
    set(headers ${cxx_sources})
    list(FILTER headers INCLUDE REGEX "\\.(h|hh|hpp)$")
  endif()
  if(NOT headers)
    message(FATAL_ERROR "${plugin}: give HEADER, the file that declares ${plugin_TOP}")
  endif()
  list(TRANSFORM headers REPLACE "(.+)" "#include \"\\1\"\n")
  string(JOIN "" includes ${headers})
  file(CONFIGURE OUTPUT "${folder}/design.cpp" @ONLY CONTENT [[
@includes@
using DesignTop = @plugin_TOP@;

#include "rtl/plugin/glue/systemc_design.hpp"
]])
  target_sources(${plugin} PRIVATE "${folder}/design.cpp")
endfunction()

function(cclosim_add_plugin plugin)
  cmake_parse_arguments(PARSE_ARGV 1 plugin "SYSTEMC;QUICK;COVERAGE" "KIND;TOP;HEADER"
    "SOURCES;INCLUDE_DIRS;DEFINES;PARAMETERS;VERILATOR_ARGS")
  if(DEFINED plugin_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${plugin}: unknown arguments: ${plugin_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT plugin_KIND MATCHES "^(dataplane|reducer|kernel)$")
    message(FATAL_ERROR "${plugin}: KIND must be dataplane, reducer or kernel")
  endif()
  if(NOT plugin_TOP OR NOT (plugin_SOURCES OR plugin_HEADER))
    message(FATAL_ERROR "${plugin}: give TOP, the name of the top module, and its SOURCES")
  endif()

  set(hdl_sources "")
  set(cxx_sources "")
  foreach(source IN LISTS plugin_SOURCES)
    get_filename_component(source "${source}" ABSOLUTE)
    if(source MATCHES "\\.(c|cc|cpp|cxx|h|hh|hpp)$")
      list(APPEND cxx_sources "${source}")
    elseif(source MATCHES "\\.vhdl?$")
      message(FATAL_ERROR "${plugin}: Verilator does not read VHDL: ${source}")
    else()
      list(APPEND hdl_sources "${source}")
    endif()
  endforeach()
  if(NOT hdl_sources)
    set(plugin_SYSTEMC TRUE)
  elseif(NOT CCLOSIM_HAS_VERILATOR)
    message(FATAL_ERROR "${plugin} needs Verilator 5: install the package verilator")
  endif()
  if(plugin_SYSTEMC AND NOT CCLOSIM_HAS_SYSTEMC)
    message(FATAL_ERROR "${plugin} needs SystemC: install the package libsystemc-dev")
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${plugin}.design")
  add_library(${plugin} MODULE ${cxx_sources})
  set_target_properties(${plugin} PROPERTIES PREFIX "")
  _cclosim_compile_for_module(${plugin})
  _cclosim_link_entry(${plugin})
  target_compile_options(${plugin} PRIVATE $<IF:$<BOOL:${plugin_QUICK}>,-O0,-O2>)
  target_compile_definitions(${plugin} PRIVATE DESIGN_KIND="${plugin_KIND}")
  target_include_directories(${plugin} PRIVATE ${plugin_INCLUDE_DIRS})
  if(cxx_sources OR NOT hdl_sources)
    # A release build would drop the user's assert and sc_assert.
    target_compile_options(${plugin} PRIVATE -UNDEBUG)
  endif()
  if(hdl_sources)
    _cclosim_add_verilog(${plugin})
  else()
    target_compile_definitions(${plugin} PRIVATE ${plugin_DEFINES})
    _cclosim_add_systemc(${plugin})
  endif()
  if(plugin_SYSTEMC)
    _cclosim_link_systemc(${plugin})
  endif()
endfunction()
