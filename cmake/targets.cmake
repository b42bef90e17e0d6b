# The settings that every target of ours shares.
add_library(tandem_options INTERFACE)
target_include_directories(tandem_options INTERFACE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_compile_options(tandem_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wconversion;-Wno-sign-conversion;-Wnon-virtual-dtor>"
  # Designated initializers leave members at their defaults on purpose.
  "$<$<COMPILE_LANGUAGE:CXX>:-Wno-missing-field-initializers;-fno-semantic-interposition>")
# GCC takes the files of a folder that is compiled as one for headers, and would warn of their local types.
target_compile_options(tandem_options INTERFACE "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>")
# GCC would note each pair of floats that was passed differently before GCC 10.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  target_compile_options(tandem_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-Wno-psabi>")
endif()
target_link_libraries(tandem_options INTERFACE Threads::Threads)
# Conversions of halves come from the static libgcc, since the shared one of JetPack 5 and its like has none.
target_link_libraries(tandem_options INTERFACE -lgcc)
# This is what makes a folder that reaches past its dependencies fail to link.
target_link_options(tandem_options INTERFACE LINKER:--no-undefined LINKER:--as-needed)

# Compiles the C++ files that a target has in one folder as one unit, which reads their headers and instantiates their
# templates once. Precompiled headers would add little to that, and ccache cannot share them between build folders.
function(tandem_compile_by_folder target)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source ${sources})
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${TANDEM_COMPILE_BY_FOLDER} UNITY_BUILD_MODE GROUP)
endfunction()

# Installs a target in a folder under the prefix. It finds our libraries from there, wherever the prefix is moved.
function(tandem_install target folder)
  cmake_path(SET libraries /lib)
  cmake_path(SET origin NORMALIZE /${folder})
  cmake_path(RELATIVE_PATH libraries BASE_DIRECTORY ${origin})
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN/${libraries};$ORIGIN/${libraries}/tandem")
  install(TARGETS ${target} DESTINATION ${folder})
endfunction()

# tandem_library(NAME SOURCES file... [USES folder...] [PRIVATE library...] [INSTALL_IN folder]) defines tandem_NAME.
function(tandem_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "INSTALL_IN" "SOURCES;USES;PRIVATE")
  list(TRANSFORM arg_USES PREPEND tandem_)
  add_library(tandem_${name} SHARED ${arg_SOURCES})
  tandem_compile_by_folder(tandem_${name})
  target_link_libraries(tandem_${name} PUBLIC tandem_options fmt::fmt ${arg_USES} PRIVATE ${arg_PRIVATE})
  if(arg_INSTALL_IN)
    tandem_install(tandem_${name} ${arg_INSTALL_IN})
  else()
    tandem_install(tandem_${name} lib/tandem)
  endif()
endfunction()

# Sets `file` to what runs an executable target on this machine: when cross-compiling, a script around the emulator.
function(tandem_runnable target file)
  set(${file} $<TARGET_FILE:${target}> PARENT_SCOPE)
  if(CMAKE_CROSSCOMPILING AND CMAKE_CROSSCOMPILING_EMULATOR)
    set(script ${CMAKE_CURRENT_BINARY_DIR}/emulated.sh)
    list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "' '" emulator)
    file(GENERATE OUTPUT ${script} CONTENT "#!/bin/sh\nexec '${emulator}' '$<TARGET_FILE:${target}>' \"$@\"\n"
      FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
    set(${file} ${script} PARENT_SCOPE)
  endif()
endfunction()

# tandem_schemas(NAME file.proto...) gives generated code a target of its own, away from our warnings.
function(tandem_schemas name)
  add_library(${name} OBJECT ${ARGN})
  tandem_runnable(protobuf::protoc protoc)
  protobuf_generate(TARGET ${name} APPEND_PATH PROTOC_EXE ${protoc})
  target_include_directories(${name} SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name} PUBLIC protobuf::libprotobuf)
  set_target_properties(${name} PROPERTIES COMPILE_WARNING_AS_ERROR OFF)
endfunction()

# tandem_tests(NAME SOURCES file... USES folder... [PRIVATE library...]) defines the test program tests/NAME_tests.
function(tandem_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;PRIVATE")
  list(TRANSFORM arg_USES PREPEND tandem_)
  add_executable(${name}_tests ${arg_SOURCES})
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(${name}_tests PRIVATE tandem_test_support ${arg_USES} ${arg_PRIVATE} GTest::gmock_main)
  # Test code runs for milliseconds; optimizing it would only slow the build.
  target_compile_options(${name}_tests PRIVATE -O0)
  tandem_compile_by_folder(${name}_tests)
  gtest_discover_tests(${name}_tests TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST)
endfunction()
