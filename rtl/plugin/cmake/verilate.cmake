# Run at build time, with SETTINGS naming a file that sets VERILATOR, ARGUMENTS, FOLDER and GLUE.
#
# Which files Verilator writes depends on the design, so they are gathered into two of fixed names:
# fast.cpp runs in every cycle, and slow.cpp does not.
cmake_minimum_required(VERSION 3.20)
include("${SETTINGS}")

set(model "${FOLDER}/model")

function(run_verilator)
  file(REMOVE_RECURSE "${model}")
  execute_process(COMMAND "${VERILATOR}" --prefix Vdesign --Mdir "${model}" ${ARGUMENTS}
    RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "Verilator could not compile the design")
  endif()
endfunction()

function(gather_sources)
  set(fast "")
  set(slow "")
  file(GLOB sources RELATIVE "${model}" "${model}/*.cpp")
  foreach(source IN LISTS sources)
    if(source MATCHES "__Slow|__Syms|__Trace")
      string(APPEND slow "#include \"${source}\"\n")
    else()
      string(APPEND fast "#include \"${source}\"\n")
    endif()
  endforeach()
  file(WRITE "${FOLDER}/fast.cpp" "${fast}#include \"${GLUE}\"\n")
  file(WRITE "${FOLDER}/slow.cpp" "${slow}")
  file(WRITE "${FOLDER}/whole.cpp" "#include \"fast.cpp\"\n#include \"slow.cpp\"\n")
endfunction()

# The C++ types of a model's ports tell neither their directions nor their exact widths.
function(list_ports)
  set(declaration "VL_(IN|OUT)[0-9W]*\\(&([A-Za-z0-9_]+),([0-9]+),([0-9]+)")
  set(text "#define DESIGN_PORTS(PORT)")
  file(READ "${model}/Vdesign.h" header)
  string(REGEX MATCHALL "${declaration}" ports "${header}")
  foreach(port IN LISTS ports)
    string(REGEX REPLACE "${declaration}" "PORT(\\2, \\3, \\4, \\1)" port "${port}")
    string(REPLACE ", IN)" ", false)" port "${port}")
    string(REPLACE ", OUT)" ", true)" port "${port}")
    string(APPEND text " \\\n    ${port}")
  endforeach()
  file(WRITE "${model}/design_ports.h" "${text}\n")
endfunction()

# Verilator's own list of what it has read does not escape spaces.
function(list_dependencies)
  string(REPLACE " " "\\ " text "${FOLDER}/fast.cpp:")
  file(STRINGS "${model}/Vdesign__verFiles.dat" lines REGEX "^S " ENCODING UTF-8)
  foreach(line IN LISTS lines)
    string(REGEX REPLACE "^[^\"]*\"(.*)\"$" "\\1" path "${line}")
    get_filename_component(path "${path}" ABSOLUTE)
    if(EXISTS "${path}" AND NOT IS_DIRECTORY "${path}")
      string(REPLACE " " "\\ " path "${path}")
      string(APPEND text " ${path}")
    endif()
  endforeach()
  file(WRITE "${FOLDER}/design.d" "${text}\n")
endfunction()

run_verilator()
list_ports()
list_dependencies()
gather_sources()
