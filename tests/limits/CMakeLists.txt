# The sanitizers need all of the address space, and their own allocator.
if(CCLOSIM_SANITIZE)
  return()
endif()

add_library(shortage MODULE shortage.c)
set_target_properties(shortage PROPERTIES PREFIX "")
foreach(name memory outputs)
  add_test(NAME limits/${name} COMMAND ${SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/check_${name}.py
    ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR})
  set_tests_properties(limits/${name} PROPERTIES
    TIMEOUT 900 SKIP_RETURN_CODE 77 ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support)
endforeach()
