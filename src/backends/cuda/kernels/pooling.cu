#include <cfloat>

#include "backends/cuda/kernels/indexing.cuh"
#include "backends/cuda/kernels/packs.cuh"
#include "backends/cuda/kernels/pooling.h"

namespace tandem::cuda {
namespace {

/// What an average divides by.
__device__ float counted_taps(const PoolingArguments& arguments, const Place& place) {
  float product = 1;
  for (int index = 0; index < 3; ++index) {
    const Sliding::Axis& axis = arguments.sliding.axes[index];
    const int begin = arguments.counts_pads ? -axis.pad_begin : 0;
    const int end = axis.input + (arguments.counts_pads ? axis.pad_end : 0);
    int count = 0;
#pragma unroll 1
    for (int tap = 0; tap < axis.kernel; ++tap) {
      const int source = source_of(axis, place.position[index], tap);
      if (source >= begin && source < end) ++count;
    }
    product *= static_cast<float>(count);
  }
  return product;
}

template <class T, int kWidth, WindowKind kKind>
__global__ void pool(const __grid_constant__ PoolingArguments arguments) {
  const Sliding& sliding = arguments.sliding;
  await_inputs();
  if (thread_index() >= sliding.count) return;
  const Place place = locate(sliding, thread_index());

  Floats<kWidth> result{};
  if (arguments.averages) {
    for_each_tap<kKind>(sliding, place, [&](int, int offset, bool inside) {
      const auto x = load_pack<T, kWidth>(arguments.input, offset + place.channel, inside);
      for (int i = 0; i < kWidth; ++i) result[i] += x[i];
    });
    const float scale = 1 / std::fmax(counted_taps(arguments, place), 1.0F);
    for (float& value : result) value *= scale;
  } else {
    for (float& value : result) value = -INFINITY;
    bool is_all_pads = true;
    for_each_tap<kKind>(sliding, place, [&](int, int offset, bool inside) {
      const auto x = load_pack<T, kWidth>(arguments.input, offset + place.channel, inside);
      for (int i = 0; i < kWidth; ++i) result[i] = std::fmax(result[i], inside ? x[i] : -INFINITY);
      is_all_pads &= !inside;
    });
    if (is_all_pads) result.fill(-FLT_MAX);
  }
  store_pack<T, kWidth>(arguments.output, place.pixel * arguments.output_pitch + place.channel, result);
}

/// Steps are compared as they are, four at a time.
template <int kWidth, WindowKind kKind>
__global__ void pool_steps(const __grid_constant__ PoolingArguments arguments) {
  using Words = Pack<uint32_t, (kWidth + 3) / 4>;
  constexpr uint32_t kLeast = 0x80808080;
  const Sliding& sliding = arguments.sliding;
  await_inputs();
  if (thread_index() >= sliding.count) return;
  const Place place = locate(sliding, thread_index());

  Words largest;
  for (uint32_t& word : largest.elements) word = kLeast;
  for_each_tap<kKind>(sliding, place, [&](int, int offset, bool inside) {
    const auto steps = load_raw<int8_t, kWidth>(arguments.input, offset + place.channel, inside);
    Words words{};
    memcpy(&words, &steps, kWidth);
    for (int i = 0; i < (kWidth + 3) / 4; ++i)
      largest.elements[i] = __vmaxs4(largest.elements[i], inside ? words.elements[i] : kLeast);
  });
  Pack<int8_t, kWidth> result;
  memcpy(&result, &largest, kWidth);
  pack_at<int8_t, kWidth>(arguments.output, place.pixel * arguments.output_pitch + place.channel) = result;
}

}  // namespace

void launch_pooling(const PoolingArguments& arguments, cudaStream_t stream) {
  const Sliding& sliding = arguments.sliding;
  if (sliding.type == DataType::Int8) {
    return with_width<kMaxPackBytes>(sliding.width, [&]<int kWidth> {
      const auto kernel =
          sliding.is_3x3() ? pool_steps<kWidth, WindowKind::Unrolled3x3> : pool_steps<kWidth, WindowKind::Any>;
      launch_threads(kernel, sliding.count, arguments, stream);
    });
  }
  with_pack(sliding.type, sliding.width, [&]<class T, int kWidth> {
    const auto kernel = sliding.is_3x3() ? pool<T, kWidth, WindowKind::Unrolled3x3> : pool<T, kWidth, WindowKind::Any>;
    launch_threads(kernel, sliding.count, arguments, stream);
  });
}

}  // namespace tandem::cuda
