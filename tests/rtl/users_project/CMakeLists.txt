# What a user writes. installed.cmake builds it against an installed cclosim.
cmake_minimum_required(VERSION 3.20)
project(users_project NONE)

find_package(cclosim 0.1 REQUIRED)

cclosim_add_plugin(greeter KIND kernel TOP greeter SOURCES greeter.v QUICK COVERAGE
  INCLUDE_DIRS include DEFINES "WORDS=\"two words\"" PARAMETERS NUMBER=42)

list(GET CCLOSIM_HDL_SOURCES 0 first_source)
message(STATUS "The first source is ${first_source}")
