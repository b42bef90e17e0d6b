#include "backends/cuda/kernels/convolution.h"
#include "backends/cuda/kernels/destination.cuh"

namespace tandem::cuda {
namespace {

template <class T, int kWidth, WindowKind kKind>
__global__ void depthwise_convolution(const __grid_constant__ ConvolutionArguments arguments) {
  const Sliding& sliding = arguments.sliding;
  const Place place = locate(sliding, thread_index());
  await_inputs();
  if (thread_index() >= sliding.count) return;

  Floats<kWidth> sums{};
  for_each_tap<kKind>(sliding, place, [&](int tap, int offset, bool inside) {
    const auto x = load_pack<T, kWidth>(arguments.input, offset + place.channel, inside);
    const auto weights = load_pack<T, kWidth>(arguments.weights, tap * sliding.channels() + place.channel);
    for (int i = 0; i < kWidth; ++i) sums[i] += x[i] * weights[i];
  });
  finish<kWidth>(arguments.destination, place.pixel, place.channel, sums);
}

template <class T, int kWidth, int kSide, int kStride>
__global__ void depthwise_strips(const __grid_constant__ ConvolutionArguments arguments, int output_width) {
  constexpr int kSpan = (kStripPixels - 1) * kStride + kSide;
  const Sliding& sliding = arguments.sliding;
  const Sliding::Axis& rows = sliding.axes[1];
  const Sliding::Axis& columns = sliding.axes[2];
  const Place place = locate(sliding, thread_index());
  const int first_column = place.position[2] * kStripPixels;
  await_inputs();
  if (thread_index() >= sliding.count) return;

  std::array<Floats<kWidth>, kStripPixels> sums{};
#pragma unroll(kSide == 3 ? 3 : 1)
  for (int j = 0; j < kSide; ++j) {
    const uint32_t y = source_of(rows, place.position[1], j);
    const uint32_t row = (place.image * rows.input + y) * columns.input;
    std::array<Floats<kWidth>, kSpan> inputs;
#pragma unroll
    for (int k = 0; k < kSpan; ++k) {
      const uint32_t x = first_column * kStride + k - columns.pad_begin;
      const int offset = static_cast<int>((row + x) * sliding.input_pitch) + place.channel;
      inputs[k] = load_pack<T, kWidth>(arguments.input, offset, y < rows.input && x < columns.input);
    }
#pragma unroll
    for (int k = 0; k < kSide; ++k) {
      const auto weights =
          load_pack<T, kWidth>(arguments.weights, (j * kSide + k) * sliding.channels() + place.channel);
      for (int pixel = 0; pixel < kStripPixels; ++pixel) {
        for (int i = 0; i < kWidth; ++i) sums[pixel][i] += inputs[pixel * kStride + k][i] * weights[i];
      }
    }
  }

  const uint32_t first_pixel = (place.image * rows.output.value + place.position[1]) * output_width + first_column;
#pragma unroll
  for (int pixel = 0; pixel < kStripPixels; ++pixel) {
    if (first_column + pixel < output_width)
      finish<kWidth>(arguments.destination, first_pixel + pixel, place.channel, sums[pixel]);
  }
}

template <class T, int kWidth, int kSide>
auto strips_with_stride(int stride) {
  return stride == 1 ? depthwise_strips<T, kWidth, kSide, 1> : depthwise_strips<T, kWidth, kSide, 2>;
}

}  // namespace

void launch_depthwise_convolution(const ConvolutionArguments& arguments, cudaStream_t stream) {
  with_any_pack(arguments.sliding.type, arguments.sliding.width, [&]<class T, int kWidth> {
    const auto kernel = arguments.sliding.is_3x3() ? depthwise_convolution<T, kWidth, WindowKind::Unrolled3x3>
                                                   : depthwise_convolution<T, kWidth, WindowKind::Any>;
    launch_threads(kernel, arguments.sliding.count, arguments, stream);
  });
}

void launch_depthwise_strips(const ConvolutionArguments& arguments, int output_width, cudaStream_t stream) {
  const Sliding& sliding = arguments.sliding;
  const Sliding::Axis& columns = sliding.axes[2];
  with_any_pack(sliding.type, sliding.width, [&]<class T, int kWidth> {
    if constexpr (kWidth > 1 && kWidth <= kMaxStripWidth) {
      const auto kernel = columns.kernel == 3 ? strips_with_stride<T, kWidth, 3>(columns.stride)
                                              : strips_with_stride<T, kWidth, 5>(columns.stride);
      launch(kernel, {blocks_for(sliding.count), kBlockThreads}, stream, arguments, output_width);
    }
  });
}

}  // namespace tandem::cuda
