# A project of its own, as yours would be:
#
#   cmake -S examples/plugins -B build-plugins -DCMAKE_PREFIX_PATH="$PWD/build"
#   cmake --build build-plugins
cmake_minimum_required(VERSION 3.20)
project(cclosim_example_plugins LANGUAGES CXX)

find_package(cclosim REQUIRED)

cclosim_add_plugin(relay KIND kernel TOP relay SOURCES relay.sv PARAMETERS Addend=1)

cclosim_add_plugin(integer_reducer KIND reducer TOP integer_reducer SOURCES integer_reducer.sv)

if(CCLOSIM_HAS_SYSTEMC)
  cclosim_add_plugin(systemc_reducer KIND reducer TOP systemc_reducer HEADER systemc_reducer.hpp)
endif()
