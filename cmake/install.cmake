# What `cmake --install` lays out:
#   bin/tandem   include/tandem/   lib/libtandem.so   lib/cmake/tandem/   lib/tandem/ for all that is private
include(CMakePackageConfigHelpers)

install(DIRECTORY include/tandem DESTINATION include)
install(FILES LICENSE DESTINATION share/tandem)
# Programs written for a release keep working in every later one.
write_basic_package_version_file(tandem-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/tandem-config.cmake ${PROJECT_BINARY_DIR}/tandem-config-version.cmake DESTINATION lib/cmake/tandem)

if(TANDEM_VENDOR_FROM)
  install(CODE "set(environment [[${TANDEM_VENDOR_FROM}]])
    set(script [[${CMAKE_CURRENT_LIST_DIR}/vendor_libraries.py]])")
  install(CODE [[
    list(TRANSFORM CMAKE_INSTALL_MANIFEST_FILES PREPEND "$ENV{DESTDIR}" OUTPUT_VARIABLE installed)
    execute_process(
      COMMAND ${environment}/bin/python -I ${script} ${environment} "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}" ${installed}
      COMMAND_ERROR_IS_FATAL ANY)]])
endif()
