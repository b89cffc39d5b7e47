# Firmware for the tests of --firmware, in firmware/ of the build tree.

add_firmware(faulty_firmware faulty faulty.c)
add_firmware(impostor impostor impostor.c)
add_firmware(impostor_with_entry impostor_with_entry impostor.c)
target_compile_definitions(impostor_with_entry PRIVATE HAS_ENTRY)

add_library(firmware_helper SHARED helper.c)
target_compile_options(firmware_helper PRIVATE -fno-sanitize=all)
target_link_options(firmware_helper PRIVATE -fno-sanitize=all)
set_target_properties(firmware_helper PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/firmware)
foreach(name helped helped_by_origin)
  add_firmware(${name} ${name} ${PROJECT_SOURCE_DIR}/examples/firmware/chain.c)
  target_link_libraries(${name} PRIVATE -Wl,--no-as-needed firmware_helper)
endforeach()
set_target_properties(helped_by_origin PROPERTIES BUILD_RPATH_USE_ORIGIN ON)

add_custom_target(test_firmware)
add_dependencies(test_firmware
  example_firmware example_allreduce faulty_firmware impostor impostor_with_entry helped
  helped_by_origin misbehave cluster)

if(CMAKE_CXX_COMPILER)
  foreach(name emulated hidden)
    add_firmware(${name}_firmware ${name} emulated.cpp)
    set_target_properties(${name}_firmware PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
    target_compile_options(${name}_firmware PRIVATE
      -Wall -Wextra -Wconversion -Wshadow $<$<BOOL:${CCLOSIM_WERROR}>:-Werror>)
    add_dependencies(test_firmware ${name}_firmware)
  endforeach()
  set_target_properties(hidden_firmware PROPERTIES CXX_VISIBILITY_PRESET hidden)
endif()
