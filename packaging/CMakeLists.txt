# What an installation has besides programs and libraries, and the Debian package.

install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples DESTINATION share/doc/cclosim)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/cclosim)

# Manual pages and completions come from running the programs.
if(NOT CMAKE_CROSSCOMPILING)
  set(share ${CMAKE_CURRENT_BINARY_DIR}/share)
  set(header ${PROJECT_SOURCE_DIR}/host/cclo.h)
  file(GLOB writers CONFIGURE_DEPENDS help.awk man/* completion/*)
  string(TIMESTAMP date %Y-%m-%d UTC)
  add_custom_command(OUTPUT ${share}/zsh/site-functions/_cclosim
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/write-manuals $<TARGET_FILE:cclosim> $<TARGET_FILE:cclo_emu>
      ${header} ${PROJECT_VERSION} ${date} ${share}
    DEPENDS cclosim cclo_emu ${header} write-manuals collect-help ${writers}
    COMMENT "Writing manual pages and completions" VERBATIM)
  add_custom_target(manuals ALL DEPENDS ${share}/zsh/site-functions/_cclosim)
  install(DIRECTORY ${share} DESTINATION .)
endif()

# The build tree has these two as an installation does.
foreach(package cclo cclosim-firmware)
  configure_file(library/${package}.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/${package}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/lib/pkgconfig/${package}.pc DESTINATION lib/pkgconfig)
endforeach()
if(CMAKE_CXX_COMPILER)
  configure_file(library/cclosim-coyote.pc.in cclosim-coyote.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/cclosim-coyote.pc DESTINATION lib/pkgconfig)
endif()

# The headers for users' firmware.
file(GLOB firmware_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/sim/firmware/include/*.h)
foreach(firmware_header ${firmware_headers})
  get_filename_component(name ${firmware_header} NAME)
  configure_file(${firmware_header} ${PROJECT_BINARY_DIR}/include/cclosim/firmware/${name} COPYONLY)
endforeach()
install(FILES ${firmware_headers} DESTINATION include/cclosim/firmware)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(ccloConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES library/ccloConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/ccloConfigVersion.cmake
  DESTINATION lib/cmake/cclo)

configure_file(debian/CPackConfig.cmake.in ${PROJECT_BINARY_DIR}/CPackConfig.cmake @ONLY)
