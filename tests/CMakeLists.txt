add_executable(cclosim_bench bench/bench.c)
target_link_libraries(cclosim_bench PRIVATE sim)
# Optimised as a whole it is slow to link, so then only scripts/bench builds it.
set_target_properties(cclosim_bench PROPERTIES EXCLUDE_FROM_ALL $<CONFIG:Release>)

add_executable(cclosim_scale_bench bench/scale_bench.c)
target_link_libraries(cclosim_scale_bench PRIVATE sim)
set_target_properties(cclosim_scale_bench PROPERTIES EXCLUDE_FROM_ALL $<CONFIG:Release>)

add_executable(cclosim_trace_bench bench/trace_bench.c bench/commands.c)
target_link_libraries(cclosim_trace_bench PRIVATE traces)
add_executable(cclosim_exec_bench bench/exec_bench.c bench/commands.c)
add_subdirectory(bench/peers)

add_test(NAME examples/in_process COMMAND example_in_process)
set_tests_properties(examples/in_process PROPERTIES
  PASS_REGULAR_EXPRESSION "rank 3: the sum is 10, after [0-9]+ cycles")

pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
if(NOT CMOCKA_FOUND)
  message(STATUS "cmocka is missing, so there are no tests: install libcmocka-dev")
  return()
endif()

if(tests_skip_lto)
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE OFF)
  add_link_options(-fno-lto)
endif()

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_link_libraries(test_support PUBLIC sim PkgConfig::CMOCKA)
if(TARGET fstapi)
  target_link_libraries(test_support PRIVATE fstapi)
endif()
target_compile_definitions(test_support PUBLIC
  CCLOSIM_PROGRAM="$<TARGET_FILE:cclosim>" CCLO_EMU_PROGRAM="$<TARGET_FILE:cclo_emu>"
  BUILD_DIRECTORY="${PROJECT_BINARY_DIR}" SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}")
set_source_files_properties(support/plugins.c PROPERTIES
  COMPILE_DEFINITIONS "PLUGIN_DIRECTORY=\"${module_tree}/tests/plugins\"")

add_subdirectory(fuzz)
add_subdirectory(rtl)
add_subdirectory(host)
add_subdirectory(sim/firmware)

# Each tests/LAYER/test_NAME.c is a program, and the test LAYER/NAME.
file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
foreach(source ${tests})
  string(REGEX REPLACE "test_(.*)\\.c$" "\\1" name ${source})
  string(REPLACE "/" "_" program test_${name})
  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE test_support)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(${program} cclosim cclo_emu)
  if(name MATCHES "^host/")
    add_dependencies(${program} host_programs)
  elseif(name MATCHES "^sim/firmware")
    add_dependencies(${program} test_firmware)
  endif()
  add_test(NAME ${name} COMMAND ${program})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
endforeach()

# Debian's own Python is the one that has Scapy.
find_program(SYSTEM_PYTHON python3 HINTS /usr/bin)
if(SYSTEM_PYTHON OR "$ENV{CI}" STREQUAL true)
  add_test(NAME net/captures COMMAND ${SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/net/check_captures.py
    $<TARGET_FILE:cclosim> ${PROJECT_SOURCE_DIR}/share/wireshark/cclo.lua)
  add_test(NAME sim/reading COMMAND ${SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/sim/check_reading.py
    $<TARGET_FILE:cclosim>)
  add_test(NAME sim/junit COMMAND ${SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/sim/check_junit.py
    $<TARGET_FILE:cclosim> ${module_tree}/tests/plugins/probe.so)
  add_test(NAME sim/sweep COMMAND ${SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/sim/check_sweep.py
    $<TARGET_FILE:cclosim> ${PROJECT_BINARY_DIR})
  add_test(NAME sim/mpi COMMAND ${SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/sim/check_mpi.py
    $<TARGET_FILE:cclosim> ${PROJECT_BINARY_DIR}/${module_folder}/mpi.so)
  add_test(NAME sim/digests COMMAND ${SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/sim/check_digests.py
    $<TARGET_FILE:cclosim>)
  set_tests_properties(net/captures sim/digests sim/reading sim/junit sim/sweep sim/mpi PROPERTIES
    TIMEOUT 900 SKIP_RETURN_CODE 77 ENVIRONMENT PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/support)
  add_subdirectory(limits)
  add_subdirectory(packaging)
  add_subdirectory(docs)
else()
  message(STATUS "Python is missing, so captures are not checked: install python3-scapy")
endif()

# The longest start first, so that none is left running alone at the end.
set_tests_properties(sim/properties rtl/lockstep rtl/random_moves PROPERTIES COST 100)

target_link_libraries(test_host_emulator_reply PRIVATE emulator_reply)
