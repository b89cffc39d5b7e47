# The pages are the same whatever the build, so one without sanitizers checks them.
if(CCLOSIM_SANITIZE)
  return()
endif()

foreach(name commands checker links)
  add_test(NAME docs/${name}
    COMMAND ${SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/check_${name}.py ${PROJECT_BINARY_DIR})
  set_tests_properties(docs/${name} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77
    ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support)
endforeach()
set_tests_properties(docs/commands PROPERTIES COST 100)
