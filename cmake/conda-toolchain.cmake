# The compiler and libraries of the environment in build/env, which is created if need be and never activated.
get_filename_component(root ${CMAKE_CURRENT_LIST_DIR} DIRECTORY)
set(environment ${root}/build/env)
execute_process(COMMAND bash -c "source scripts/lib/environment.sh && enter_environment"
  WORKING_DIRECTORY ${root} COMMAND_ERROR_IS_FATAL ANY)
cmake_host_system_information(RESULT processor QUERY OS_PLATFORM)

set(CMAKE_CXX_COMPILER ${environment}/bin/${processor}-conda-linux-gnu-g++)
set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER})
# Checkouts and build folders share one cache.
set(CMAKE_CXX_COMPILER_LAUNCHER ${environment}/bin/ccache base_dir=${root} compiler_check=content)
# For the kernels, ccache would make the build folder part of the key, as it does for code with debug information.
set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER} hash_dir=false)
set(CMAKE_MAKE_PROGRAM ${environment}/bin/ninja CACHE FILEPATH "")
set(CMAKE_PREFIX_PATH ${environment})
set(CMAKE_BUILD_RPATH ${environment}/lib)
# A linker with a sysroot does not look along the run-time path for the libraries that ours need.
add_link_options(LINKER:-rpath-link,${environment}/lib)
