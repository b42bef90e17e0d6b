tandem_library(cuda_loader SOURCES loader.cpp USES backends PRIVATE ${CMAKE_DL_LIBS})

include(toolkit.cmake)
tandem_find_cuda(obstacle)
if(obstacle)
  message(STATUS "CUDA back end: left out, because ${obstacle}")
  return()
endif()
message(STATUS "CUDA back end: CUDA ${CUDAToolkit_VERSION} with ${TANDEM_CUDNN_LIBRARY}")

# Code for Hopper is compiled on its own, since only that can overlap launches and form clusters. The rest is compiled
# once, to the oldest PTX that can express it, and assembled for the Jetsons. CUDA 13 dropped Xavier.
set(hopper "-gencode=arch=compute_90,code=[compute_90,sm_90]")
if(NOT CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES OFF)
  if(CUDAToolkit_VERSION VERSION_LESS 13)
    set(targets "-gencode=arch=compute_72,code=[compute_72,sm_72,sm_87]" ${hopper} -Wno-deprecated-gpu-targets)
  else()
    set(targets "-gencode=arch=compute_75,code=[compute_75,sm_87]" ${hopper})
  endif()
endif()
enable_language(CUDA)

set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>")

# The tiled kernels' instructions decide their architectures.
function(add_tile_kernels name)
  add_library(tandem_cuda_${name} OBJECT kernels/tiled/${name}.cu)
  set_target_properties(tandem_cuda_${name} PROPERTIES CUDA_ARCHITECTURES OFF POSITION_INDEPENDENT_CODE ON)
  target_compile_options(tandem_cuda_${name} PRIVATE ${ARGN})
  target_link_libraries(tandem_cuda_${name} PRIVATE tandem_backends)
endfunction()
add_tile_kernels(warp_tiles "-gencode=arch=compute_80,code=[compute_80,sm_87]" ${hopper})
add_tile_kernels(warpgroup_tiles "-gencode=arch=compute_90a,code=sm_90a")

add_library(tandem_cuda_plugin MODULE
  executable.cpp
  plugin.cpp
  kernels/convolution.cu
  kernels/depthwise.cu
  kernels/gather_scatter.cu
  kernels/grid_sampling.cu
  kernels/pointwise.cu
  kernels/pooling.cu
  kernels/ranking.cu
  kernels/regroup.cu
  kernels/resampling.cu
  kernels/rows.cu
  kernels/suppression.cu
  libraries/cublas_candidates.cpp
  libraries/cudnn_candidates.cpp
  libraries/cudnn_descriptor.cpp
  libraries/cudnn_graph.cpp
  operations/context.cpp
  operations/convolution.cpp
  operations/convolution_as_product.cpp
  operations/epilogue.cpp
  operations/grid_sampling.cpp
  operations/host_call.cpp
  operations/indexing.cpp
  operations/layout.cpp
  operations/matrix_product.cpp
  operations/pointwise.cpp
  operations/pooling.cpp
  operations/ranking.cpp
  operations/resampling.cpp
  operations/rows.cpp
  operations/suppression.cpp
  operations/tile_operands.cpp
  operations/tiled_convolution.cpp
  runtime/device.cpp
  runtime/handles.cpp
  runtime/queue.cpp
  runtime/replay.cpp
  runtime/staging.cpp
  runtime/tuner.cpp)
tandem_compile_by_folder(tandem_cuda_plugin)
set_target_properties(tandem_cuda_plugin PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_compile_options(tandem_cuda_plugin PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${targets}>")
target_link_libraries(tandem_cuda_plugin PRIVATE
  tandem_backends tandem_cuda_warp_tiles tandem_cuda_warpgroup_tiles tandem_cudnn CUDA::cublasLt CUDA::cudart_static)

# It goes on looking for CUDA's libraries where the build found them, as well as where the system has them.
set_target_properties(tandem_cuda_plugin PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
tandem_install(tandem_cuda_plugin lib/tandem)

# Whatever can load the plug-in finds it built.
add_dependencies(tandem_cuda_loader tandem_cuda_plugin)
