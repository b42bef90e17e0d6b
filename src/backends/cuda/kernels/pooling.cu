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
__global__ void average_pool(const __grid_constant__ PoolingArguments arguments) {
  const Sliding& sliding = arguments.sliding;
  const Place place = locate(sliding, thread_index());
  await_inputs();
  if (thread_index() >= sliding.count) return;

  Floats<kWidth> result{};
  for_each_tap<kKind>(sliding, place, [&](int, int offset, bool inside) {
    const auto x = load_pack<T, kWidth>(arguments.input, offset + place.channel, inside);
    for (int i = 0; i < kWidth; ++i) result[i] += x[i];
  });
  const float scale = 1 / std::fmax(counted_taps(arguments, place), 1.0F);
  for (float& value : result) value *= scale;
  store_pack<T, kWidth>(arguments.output, place.pixel * arguments.output_pitch + place.channel, result);
}

/// The greatest of each element of some words, which are compared as they are.
template <class T>
struct Greatest;

template <>
struct Greatest<float> {
  static constexpr uint32_t kLeast = 0xFF800000;
  float value = -INFINITY;

  __device__ void take(uint32_t word) { value = std::fmax(value, __uint_as_float(word)); }
  __device__ uint32_t word() const { return __float_as_uint(value); }
};

template <>
struct Greatest<half> {
  static constexpr uint32_t kLeast = 0xFC00FC00;
  uint32_t pair = kLeast;

  __device__ void take(uint32_t word) { pair = as_bits<uint32_t>(__hmax2(as_bits<half2>(pair), as_bits<half2>(word))); }
  __device__ uint32_t word() const { return pair; }
};

/// No instruction compares bytes, but the greater of two 16-bit numbers has the greater high byte.
template <>
struct Greatest<int8_t> {
  static constexpr uint32_t kLeast = 0x80808080;
  uint32_t odd = kLeast;
  uint32_t even = kLeast;

  __device__ void take(uint32_t word) {
    odd = __vmaxs2(odd, word);
    even = __vmaxs2(even, word << 8);
  }
  __device__ uint32_t word() const { return __byte_perm(even, odd, 0x7351); }
};

template <class T, int kWidth, WindowKind kKind>
__global__ void max_pool(const __grid_constant__ PoolingArguments arguments) {
  constexpr int kWords = Pack<T, kWidth>::kWords;
  const Sliding& sliding = arguments.sliding;
  const Place place = locate(sliding, thread_index());
  await_inputs();
  if (thread_index() >= sliding.count) return;

  std::array<Greatest<T>, kWords> greatest;
  bool is_all_pads = true;
  for_each_tap<kKind>(sliding, place, [&](int, int offset, bool inside) {
    Pack<T, kWidth> pack;
    for (auto& word : pack.words) word = static_cast<Pack<T, kWidth>::Word>(Greatest<T>::kLeast);
    if (inside) pack = pack_at<T, kWidth>(arguments.input, offset + place.channel);
    for (int i = 0; i < kWords; ++i) greatest[i].take(pack.words[i]);
    is_all_pads &= !inside;
  });

  Pack<T, kWidth> result;
  for (int i = 0; i < kWords; ++i)
    result.words[i] = std::is_same_v<T, float> && is_all_pads ? __float_as_uint(-FLT_MAX) : greatest[i].word();
  pack_at<T, kWidth>(arguments.output, place.pixel * arguments.output_pitch + place.channel) = result;
}

}  // namespace

void launch_pooling(const PoolingArguments& arguments, cudaStream_t stream) {
  const Sliding& sliding = arguments.sliding;
  const auto launch_max = [&]<class T, int kWidth> {
    const auto kernel =
        sliding.is_3x3() ? max_pool<T, kWidth, WindowKind::Unrolled3x3> : max_pool<T, kWidth, WindowKind::Any>;
    launch_threads(kernel, sliding.count, arguments, stream);
  };
  if (sliding.type == DataType::Int8) {
    with_width<kMaxPackBytes>(sliding.width, [&]<int kWidth> { launch_max.template operator()<int8_t, kWidth>(); });
  } else if (!arguments.averages) {
    with_pack(sliding.type, sliding.width, launch_max);
  } else {
    with_pack(sliding.type, sliding.width, [&]<class T, int kWidth> {
      const auto kernel = sliding.is_3x3() ? average_pool<T, kWidth, WindowKind::Unrolled3x3>
                                           : average_pool<T, kWidth, WindowKind::Any>;
      launch_threads(kernel, sliding.count, arguments, stream);
    });
  }
}

}  // namespace tandem::cuda
