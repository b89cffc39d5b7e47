add_library(shortage MODULE shortage.c)
set_target_properties(shortage PROPERTIES PREFIX "")
add_executable(library_user library_user.c)
target_link_libraries(library_user PRIVATE cclo)
set_target_properties(library_user PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# The sanitizers need all of the address space, and their own allocator. The targets stay for
# clang-tidy.
if(CCLOSIM_SANITIZE OR CCLOSIM_SANITIZE_THREADS)
  set_target_properties(shortage library_user PROPERTIES EXCLUDE_FROM_ALL TRUE)
  return()
endif()

foreach(name library memory outputs stated)
  add_test(NAME limits/${name} COMMAND ${SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/check_${name}.py
    ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR})
  set_tests_properties(limits/${name} PROPERTIES
    TIMEOUT 900 SKIP_RETURN_CODE 77 ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support)
endforeach()
