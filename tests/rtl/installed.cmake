# Installs BUILD_TREE, moves it, and builds and runs a plug-in with it, all in paths with spaces.
cmake_minimum_required(VERSION 3.20)

set(scratch "${CMAKE_CURRENT_BINARY_DIR}/with spaces")
set(prefix "${scratch}/moved prefix")
set(project "${scratch}/my project")
set(build "${scratch}/my build")
set(cclosim "${prefix}/bin/cclosim")

# Leaves what the command has written in `output` and `errors`.
function(expect_status expected)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE errors)
  if(NOT status STREQUAL expected)
    message(FATAL_ERROR "${ARGN}\ngave ${status}, not ${expected}:\n${output}\n${errors}")
  endif()
  set(output "${output}" PARENT_SCOPE)
  set(errors "${errors}" PARENT_SCOPE)
endfunction()

function(expect_part text part)
  string(FIND "${text}" "${part}" place)
  if(place EQUAL -1)
    message(FATAL_ERROR "'${part}' is not in:\n${text}")
  endif()
endfunction()

file(REMOVE_RECURSE "${scratch}")
unset(ENV{DESTDIR})
expect_status(0 ${CMAKE_COMMAND} --install "${BUILD_TREE}" --prefix "${scratch}/prefix")
file(RENAME "${scratch}/prefix" "${prefix}")
expect_status(0 "${prefix}/bin/cclo_emu" --help)

file(COPY "${CMAKE_CURRENT_LIST_DIR}/users_project/" DESTINATION "${project}")
expect_status(0 ${CMAKE_COMMAND} -S "${project}" -B "${build}" -G "${GENERATOR}"
  "-DCMAKE_PREFIX_PATH=${prefix}")
expect_part("${output}" "The first source is ${prefix}/")
expect_status(0 ${CMAKE_COMMAND} --build "${build}")
set(ENV{CCLOSIM_COVERAGE_DIR} "${scratch}")
expect_status(0 "${cclosim}" run nop --ranks 3 --json --plugin "${build}/greeter.so")
expect_part("${errors}" "greeter has two words and 42")
expect_part("${errors}" "in greeter.so, nothing is wired to cclo_rnk (nearest: cclo_rank)")
string(JSON status GET "${output}" status)
expect_part("${status}" ok)

file(GLOB coverage "${scratch}/coverage-*.dat")
list(LENGTH coverage files)
expect_part("${files} files" "3 files")
list(GET coverage 0 first_file)
file(READ "${first_file}" counts)
expect_part("${counts}" greeter.v)

# A change to an included file is enough to build it again.
file(WRITE "${project}/include/widths.vh" "`define IDLE_BITS 2\n")
expect_status(0 ${CMAKE_COMMAND} --build "${build}")
expect_status(2 "${cclosim}" run nop --plugin "${build}/greeter.so")
expect_part("${errors}" "the port ap_idle has 2 bits, and must have 1")

# The engine that runs is the installed one, not that of the build tree.
expect_status(0 "${cclosim}" run allreduce --engine rtl)
file(WRITE "${prefix}/lib/cclosim/cclo_rtl.so" "")
expect_status(2 "${cclosim}" run allreduce --engine rtl)
expect_part("${errors}" "moved prefix/lib/cclosim/cclo_rtl.so")

file(REMOVE_RECURSE "${scratch}")
