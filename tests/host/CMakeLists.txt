# Programs that the tests of this folder start as ranks. They know only the shared libraries.

add_custom_target(host_programs)
add_dependencies(host_programs example_allreduce example_persistent_bsend)

function(add_host_program name source library)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${library})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(host_programs ${name})
endfunction()

add_host_program(conformance conformance.c cclo)
add_host_program(soak_program soak_program.c cclo)
add_host_program(misbehave misbehave.c cclo)
set_target_properties(misbehave PROPERTIES ENABLE_EXPORTS ON)
if(TARGET cclosim_coyote)
  add_host_program(coyote_program coyote_program.cpp cclosim_coyote)
  use_cpp_options(coyote_program)
endif()

include(xrt.cmake)
