# The plug-ins that tests load, by the names that they have here: see tests/support/plugins.h.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/plugins)

if(NOT CCLOSIM_HAS_VERILATOR)
  file(REMOVE_RECURSE ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  return()
endif()

set(cclosim_DIR ${PROJECT_BINARY_DIR})
add_subdirectory(${PROJECT_SOURCE_DIR}/examples/plugins examples)

add_test(NAME rtl/installed COMMAND ${CMAKE_COMMAND} -DBUILD_TREE=${PROJECT_BINARY_DIR}
  -DGENERATOR=${CMAKE_GENERATOR} -P ${CMAKE_CURRENT_SOURCE_DIR}/installed.cmake)

# QUICK builds far sooner: there is no optimisation, and waves show only the ports.
cclosim_add_plugin(probe KIND reducer TOP probe SOURCES designs/probe.sv)
cclosim_add_plugin(puppet_kernel KIND kernel TOP puppet_kernel SOURCES designs/puppet_kernel.sv QUICK)

add_library(other_version MODULE designs/other_version.c)
add_library(no_design MODULE designs/no_design.c)
set_target_properties(other_version no_design PROPERTIES PREFIX "")

if(CCLOSIM_HAS_SYSTEMC)
  cclosim_add_plugin(probe_sc KIND reducer TOP probe SOURCES designs/probe.sv SYSTEMC)
  target_compile_options(probe_sc PRIVATE -O0)
  # Its sc_assert must fire even with NDEBUG, which a release build defines.
  cclosim_add_plugin(systemc_probe KIND reducer TOP systemc_probe QUICK
    HEADER designs/systemc_probe.hpp DEFINES STEP=1 NDEBUG)
  cclosim_add_plugin(relay_sc KIND kernel TOP relay SYSTEMC QUICK
    SOURCES ${PROJECT_SOURCE_DIR}/examples/plugins/relay.sv)
endif()

file(GLOB arithmetic_sources CONFIGURE_DEPENDS ${CCLOSIM_HDL_DIR}/arith/*.sv)
cclosim_add_plugin(arithmetic QUICK KIND reducer TOP arithmetic
  SOURCES ${arithmetic_sources} designs/arithmetic.sv)
cclosim_add_plugin(stalling_reducer QUICK KIND reducer TOP stalling_reducer
  SOURCES ${arithmetic_sources} ${CCLOSIM_HDL_DIR}/common/cclo_fifo.sv designs/stalling_reducer.sv)

include(planted.cmake)
