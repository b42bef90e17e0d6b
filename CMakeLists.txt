cmake_minimum_required(VERSION 3.28)
project(tandem VERSION 0.1.0 LANGUAGES CXX)

option(TANDEM_WITH_CUDA "Build the CUDA back end where nvcc and cuDNN are found" ON)
option(TANDEM_WITH_PYTHON "Build the Python module" OFF)
option(TANDEM_WITH_TESTS "Build the tests" ON)
option(TANDEM_SANITIZE "Build for the sanitizers and libFuzzer; the preset `sanitize` has the flags" OFF)
set(TANDEM_PYTHON_DESTINATION "" CACHE STRING "Where under the prefix to install the Python package, if at all")
set(TANDEM_VENDOR_FROM "" CACHE PATH "A conda environment whose libraries are installed with tandem")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_package(fmt REQUIRED)
set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)
include(cmake/targets.cmake)

foreach(folder graph system formats passes dla quant backends engine logs vision report api cli)
  add_subdirectory(src/${folder})
endforeach()

if(TANDEM_WITH_PYTHON)
  add_subdirectory(python)
endif()
include(cmake/install.cmake)

if(TANDEM_WITH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(TANDEM_SANITIZE)
  include(cmake/sanitize.cmake)
endif()
