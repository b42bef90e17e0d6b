#pragma once

#include "backends/cuda/kernels/indexing.h"
#include "backends/cuda/kernels/launch.cuh"

namespace tandem::cuda {

inline constexpr uint32_t kBlockThreads = 128;

inline uint32_t blocks_for(uint32_t threads) { return (threads + kBlockThreads - 1) / kBlockThreads; }

/// Launches at least `threads` threads.
template <class Arguments>
void launch_threads(void (*kernel)(Arguments), uint32_t threads, const Arguments& arguments, cudaStream_t stream) {
  launch(kernel, {blocks_for(threads), kBlockThreads}, stream, arguments);
}

__device__ inline uint32_t thread_index() { return blockIdx.x * kBlockThreads + threadIdx.x; }

/// Divides `index` in place and returns the remainder.
__device__ inline int peel(uint32_t& index, const Divisor& divisor) {
  const uint32_t quotient = (__umulhi(index, divisor.multiplier) + index) >> divisor.shift;
  const uint32_t remainder = index - quotient * divisor.value;
  index = quotient;
  return static_cast<int>(remainder);
}

template <size_t kViews>
__device__ std::array<int, kViews> locate(const Walk<kViews>& walk, uint32_t index) {
  std::array<int, kViews> offsets;
  // The first axis stands apart because most walks have no other.
  const int first = peel(index, walk.axes[0].length);
  for (size_t view = 0; view < kViews; ++view) offsets[view] = first * walk.axes[0].strides[view];
#pragma unroll 1
  for (int axis = 1; axis < walk.rank; ++axis) {
    const int position = peel(index, walk.axes[axis].length);
    for (size_t view = 0; view < kViews; ++view) offsets[view] += position * walk.axes[axis].strides[view];
  }
  return offsets;
}

/// The pack of a sliding window's output that one thread computes.
struct Place {
  uint32_t pixel;  ///< Counted through all images.
  int image;
  std::array<int, 3> position;
  int channel;
};

__device__ inline Place locate(const Sliding& sliding, uint32_t index) {
  Place place;
  place.channel = peel(index, sliding.packs_per_pixel) * sliding.width;
  place.pixel = index;
  for (int axis = 2; axis >= 0; --axis) place.position[axis] = peel(index, sliding.axes[axis].output);
  place.image = static_cast<int>(index);
  return place;
}

/// Where along the input a tap falls; that may be in the pads.
__device__ inline int source_of(const Sliding::Axis& axis, int position, int tap) {
  return position * axis.stride + tap * axis.dilation - axis.pad_begin;
}

/// Where along the input a tap of a transposed convolution comes from, or -1 if that is between two elements.
__device__ inline int transposed_source_of(const Sliding::Axis& axis, int position, int tap) {
  const int spread = position + axis.pad_begin - tap * axis.dilation;
  return spread % axis.stride == 0 ? spread / axis.stride : -1;
}

enum class WindowKind : uint8_t { Any, Unrolled3x3, Transposed };

/// Calls `visit(tap, offset, inside)` for every tap. If it is inside the input, `offset` is that of its first channel.
/// Taps outside are visited too: without a branch around it, one tap's load need not wait for the one before.
template <WindowKind kKind, class Visit>
__device__ void for_each_tap(const Sliding& sliding, const Place& place, const Visit& visit) {
  constexpr bool kUnrolled = kKind == WindowKind::Unrolled3x3;
  const auto source = [&](int axis, int tap) -> uint32_t {
    if constexpr (kKind == WindowKind::Transposed) {
      return transposed_source_of(sliding.axes[axis], place.position[axis], tap);
    } else {
      return source_of(sliding.axes[axis], place.position[axis], tap);
    }
  };
  // Unsigned, so that one comparison tests both ends.
  const uint32_t depth = sliding.axes[0].input;
  const uint32_t height = sliding.axes[1].input;
  const uint32_t width = sliding.axes[2].input;

  int tap = 0;
#pragma unroll 1
  for (int i = 0; i < (kUnrolled ? 1 : sliding.axes[0].kernel); ++i) {
    const uint32_t z = source(0, i);
#pragma unroll(kUnrolled ? 3 : 1)
    for (int j = 0; j < (kUnrolled ? 3 : sliding.axes[1].kernel); ++j) {
      const uint32_t y = source(1, j);
      const uint32_t row = ((place.image * depth + z) * height + y) * width;
#pragma unroll 3
      for (int k = 0; k < (kUnrolled ? 3 : sliding.axes[2].kernel); ++k) {
        const uint32_t x = source(2, k);
        visit(tap++, static_cast<int>((row + x) * sliding.input_pitch), z < depth && y < height && x < width);
      }
    }
  }
}

}  // namespace tandem::cuda
