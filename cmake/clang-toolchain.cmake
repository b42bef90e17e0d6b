# The same environment with its clang, which has libFuzzer and compiles sanitized code twice as fast as GCC.
include(${CMAKE_CURRENT_LIST_DIR}/conda-toolchain.cmake)

file(GLOB CMAKE_CXX_COMPILER ${environment}/bin/clang++-[0-9]*)
file(GLOB gcc ${environment}/lib/gcc/*/[0-9]*)
set(CMAKE_CXX_FLAGS_INIT "--sysroot=${environment}/${processor}-conda-linux-gnu/sysroot --gcc-install-dir=${gcc}")
