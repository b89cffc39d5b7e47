# The shared libcclo, the backends that it loads, and the stand-in for Coyote's library.

set(library_folder ${PROJECT_BINARY_DIR}/lib)
target_compile_definitions(host PUBLIC CCLO_VERSION="${PROJECT_VERSION}")

# Hides all names but those that `patterns` lists, each followed by a semicolon.
function(export_only target version patterns)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "${version} { global: @patterns@ local: *; };\n" @ONLY)
  target_link_options(${target} PRIVATE "LINKER:--version-script=${script}")
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
endfunction()

# A shared object that libcclo loads, and that exports one symbol.
function(add_module name symbol)
  add_library(${name} MODULE ${ARGN})
  export_only(${name} "" "${symbol};")
  set_target_properties(${name} PROPERTIES PREFIX "" INSTALL_RPATH "$ORIGIN/.."
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${module_folder})
  install(TARGETS ${name} DESTINATION ${module_folder})
  add_dependencies(cclo ${name})
endfunction()

# For our C++, which is glue. It holds no hot path, and may be compiled by another compiler than
# the C, so it is not optimised together with it.
function(use_cpp_options target)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF
    INTERPROCEDURAL_OPTIMIZATION_RELEASE OFF)
  set(options -O1 -Wall -Wextra -Wconversion -Wshadow $<$<BOOL:${CCLOSIM_WERROR}>:-Werror>)
  if(CCLOSIM_SANITIZE)
    # The sanitizers' runtime is the C compiler's, which cannot check C++'s types.
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
    if(CMAKE_CXX_COMPILER_ID STREQUAL CMAKE_C_COMPILER_ID)
      list(APPEND options -fsanitize=address,undefined -fno-sanitize=vptr
        $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function> -fno-sanitize-recover=all)
    endif()
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${options}>")
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(cclo SHARED ${sources})
target_link_libraries(cclo PRIVATE core)
target_compile_definitions(cclo PRIVATE CCLO_VERSION="${PROJECT_VERSION}")
target_link_options(cclo PRIVATE LINKER:--as-needed)
export_only(cclo CCLO_0 "cclo_*;")
set_target_properties(cclo PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
  LIBRARY_OUTPUT_DIRECTORY ${library_folder})
configure_file(cclo.h ${PROJECT_BINARY_DIR}/include/cclo.h COPYONLY)
target_include_directories(cclo INTERFACE ${PROJECT_BINARY_DIR}/include)
install(TARGETS cclo DESTINATION lib)
install(FILES cclo.h DESTINATION include)

add_library(backend_support STATIC backends/meeting.c backends/polling.c)
target_link_libraries(backend_support PUBLIC host)

function(add_backend name)
  add_module(device_${name} cclo_backend ${ARGN})
  target_link_libraries(device_${name} PRIVATE backend_support)
endfunction()

add_backend(sim backends/sim.c)
add_library(emulator_reply STATIC backends/emulator_reply.c)
target_link_libraries(emulator_reply PUBLIC json)
add_backend(emulator backends/emulator.c backends/emulator_socket.c)
target_link_libraries(device_emulator PRIVATE emulator_reply PkgConfig::ZMQ)

if(NOT CMAKE_CXX_COMPILER)
  message(STATUS "There is no coyote or xrt backend, and no stand-in for Coyote: they need g++")
  return()
endif()

add_library(cclosim_coyote SHARED coyote/process.cpp coyote/queue_pair.cpp coyote/simulated_card.cpp)
use_cpp_options(cclosim_coyote)
target_include_directories(cclosim_coyote PUBLIC coyote/include)
target_link_libraries(cclosim_coyote PRIVATE host -pthread)
export_only(cclosim_coyote CCLOSIM_COYOTE_0 "extern \"C++\" { fpga::*; };")
set_target_properties(cclosim_coyote PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
  LIBRARY_OUTPUT_DIRECTORY ${library_folder})
install(TARGETS cclosim_coyote DESTINATION lib)
install(DIRECTORY coyote/include/ DESTINATION include/cclosim/coyote)

add_backend(coyote backends/coyote.cpp)
use_cpp_options(device_coyote)
if(CCLOSIM_COYOTE_DIR)
  file(GLOB coyote_sources ${CCLOSIM_COYOTE_DIR}/src/*.cpp)
  if(NOT EXISTS ${CCLOSIM_COYOTE_DIR}/include/cProcess.hpp OR NOT coyote_sources)
    message(FATAL_ERROR "${CCLOSIM_COYOTE_DIR} is not the sw folder of Coyote v1")
  endif()
  add_library(real_coyote STATIC ${coyote_sources})
  target_compile_features(real_coyote PRIVATE cxx_std_17)
  target_compile_options(real_coyote PRIVATE -mavx)
  target_include_directories(real_coyote SYSTEM PUBLIC ${CCLOSIM_COYOTE_DIR}/include)
  target_link_libraries(device_coyote PRIVATE real_coyote -pthread rt)
else()
  target_link_libraries(device_coyote PRIVATE cclosim_coyote)
endif()

include(backends/xrt.cmake)
