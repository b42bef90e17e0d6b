find_package(OpenMP REQUIRED)

# Compiled alone, a kernel is inlined the same way whatever stands beside it. No one times the sanitized build.
if(NOT TANDEM_SANITIZE)
  set(TANDEM_COMPILE_BY_FOLDER OFF)
endif()

tandem_library(cpu_backend
  SOURCES band.cpp chain.cpp convolution.cpp cpu_backend.cpp depthwise.cpp direct.cpp executable.cpp grid_sampling.cpp
          indexing.cpp memory.cpp outlet.cpp panels.cpp pointwise.cpp pooling.cpp ranking.cpp resampling.cpp rows.cpp
          scalar_maps.cpp spans.cpp suppression.cpp winograd.cpp
  USES backends
  PRIVATE OpenMP::OpenMP_CXX)
# The loops here are written for the vectorizer, which these flags set free without changing any result.
set(vectorizing -fno-math-errno -fno-trapping-math)
target_compile_options(tandem_cpu_backend PRIVATE ${vectorizing})
set_source_files_properties(scalar_maps.cpp PROPERTIES COMPILE_OPTIONS -O3)

# Compiles simd/ into the namespace of this name.
function(add_instruction_set name)
  set(target tandem_cpu_${name})
  add_library(${target} STATIC simd/blend.cpp simd/copy.cpp simd/depthwise.cpp simd/map.cpp simd/multiply.cpp
                               simd/pool.cpp simd/routines.cpp simd/rows.cpp simd/winograd.cpp)
  tandem_compile_by_folder(${target})
  target_link_libraries(${target} PRIVATE tandem_options)
  target_compile_definitions(${target} PRIVATE TANDEM_INSTRUCTIONS=${name})
  target_compile_options(${target} PRIVATE ${vectorizing} -ffp-contract=fast -fopenmp-simd ${ARGN})
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_link_libraries(tandem_cpu_backend PRIVATE ${target})
endfunction()

# Of an inline function that several files emit, the linker keeps the first copy, which must run on any processor. So
# these are archives, which it reads after the objects above, and they go from the oldest up.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_instruction_set(portable)
  add_instruction_set(avx2 -march=x86-64-v3)
  add_instruction_set(avx512 -march=x86-64-v4)
else()
  # Scheduling before registers are allocated, which GCC does on Arm, spills sums from the innermost loop.
  add_instruction_set(portable -fno-schedule-insns)
endif()
