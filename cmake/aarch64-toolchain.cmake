# Cross-compiles for a Jetson's processor, and runs the tests under qemu. docs/building.md creates the two environments.
get_filename_component(root ${CMAKE_CURRENT_LIST_DIR} DIRECTORY)
set(tools ${root}/build/aarch64-tools)
set(libraries ${root}/build/aarch64-libraries)

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER ${tools}/bin/aarch64-conda-linux-gnu-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR ${tools}/bin/qemu-execve-aarch64 -L ${tools}/aarch64-conda-linux-gnu/sysroot)

set(CMAKE_FIND_ROOT_PATH ${libraries})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(CMAKE_BUILD_RPATH ${libraries}/lib)
add_link_options(LINKER:-rpath-link,${libraries}/lib)
