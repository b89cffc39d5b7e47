# FST files are written by GTKWave's fstapi. Debian has no library of it, but Verilator ships its
# sources. Without them, or without zlib, waveforms are VCD only.
find_package(ZLIB QUIET)
find_path(FSTAPI_DIRECTORY fstapi.c
  HINTS ${VERILATOR_ROOT} ENV VERILATOR_ROOT
  PATH_SUFFIXES include/gtkwave share/verilator/include/gtkwave)
if(NOT ZLIB_FOUND OR NOT FSTAPI_DIRECTORY)
  message(STATUS "Waveforms are VCD only: for FST, install verilator and zlib1g-dev")
  return()
endif()

add_library(fstapi OBJECT
  ${FSTAPI_DIRECTORY}/fstapi.c ${FSTAPI_DIRECTORY}/fastlz.c ${FSTAPI_DIRECTORY}/lz4.c)
# It is not ours to mend: it has warnings, and unaligned loads on purpose.
target_compile_options(fstapi PRIVATE -w -fno-lto -fno-strict-aliasing -fno-sanitize=undefined)
target_compile_definitions(fstapi PRIVATE
  FST_CONFIG_INCLUDE="fst_config.h" tmpfile=fst_memory_file unlink=fst_unlink)
target_compile_definitions(fstapi INTERFACE CCLOSIM_HAS_FST)
target_include_directories(fstapi SYSTEM INTERFACE ${FSTAPI_DIRECTORY})
target_link_libraries(fstapi PUBLIC ZLIB::ZLIB)
target_link_libraries(rtl PRIVATE fstapi)
