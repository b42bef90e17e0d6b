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

template <class T, int kWidth, int kRows, int kColumns, int kSide, int kStride>
__global__ void depthwise_patches(const __grid_constant__ PatchArguments arguments) {
  const ConvolutionArguments& convolution = arguments.convolution;
  const Sliding& sliding = convolution.sliding;
  const Sliding::Axis& rows = sliding.axes[1];
  const Sliding::Axis& columns = sliding.axes[2];
  const Destination& destination = convolution.destination;
  const Place place = locate(sliding, thread_index());
  const int top = place.position[1] * kRows;
  const int left = place.position[2] * kColumns;
  const int first_y = top * kStride - rows.pad_begin;
  const int first_x = left * kStride - columns.pad_begin;
  const uint32_t corner =
      (static_cast<uint32_t>(place.image * rows.input + first_y) * columns.input + first_x) * sliding.input_pitch +
      place.channel;
  await_inputs();
  if (thread_index() >= sliding.count) return;

  constexpr int kPixels = kRows * kColumns;
  Floats<kPixels * kWidth> sums{};
  // Each element of the input is loaded once, and added to every sum whose window has it.
#pragma unroll
  for (int y = 0; y < (kRows - 1) * kStride + kSide; ++y) {
#pragma unroll
    for (int x = 0; x < (kColumns - 1) * kStride + kSide; ++x) {
      const bool inside =
          static_cast<uint32_t>(first_y + y) < rows.input && static_cast<uint32_t>(first_x + x) < columns.input;
      const auto input =
          load_pack<T, kWidth>(convolution.input, corner + (y * columns.input + x) * sliding.input_pitch, inside);
#pragma unroll
      for (int pixel = 0; pixel < kPixels; ++pixel) {
        const int j = y - pixel / kColumns * kStride;
        const int k = x - pixel % kColumns * kStride;
        if (j < 0 || j >= kSide || k < 0 || k >= kSide) continue;
        const auto weights =
            load_pack<T, kWidth>(convolution.weights, (j * kSide + k) * sliding.channels() + place.channel);
        for (int i = 0; i < kWidth; ++i) sums[pixel * kWidth + i] += input[i] * weights[i];
      }
    }
  }

  constexpr bool kInSteps = std::is_same_v<T, int8_t>;
  const auto bias = load_pack<float, kWidth>(destination.bias, place.channel, destination.bias != nullptr);
  const auto scales = load_pack<float, kWidth>(destination.scales, place.channel, kInSteps);
#pragma unroll
  for (int i = 0; i < sums.size(); ++i)
    sums[i] = (kInSteps ? sums[i] * scales[i % kWidth] : sums[i]) + bias[i % kWidth];
  if (destination.is_curved) apply_curve<kPixels * kWidth>(destination.activation, sums);

  const auto results = as_bits<std::array<Floats<kWidth>, kPixels>>(sums);
  const Images& output = destination.output;
  const int first_pixel = (place.image * arguments.output_height + top) * arguments.output_width + left;
#pragma unroll
  for (int pixel = 0; pixel < kPixels; ++pixel) {
    const int row = pixel / kColumns;
    const int column = pixel % kColumns;
    if (top + row >= arguments.output_height || left + column >= arguments.output_width) continue;
    const int offset = (first_pixel + row * arguments.output_width + column) * output.pixel_stride + place.channel;
    pack_at<T, kWidth>(output.elements.data, offset) = narrow<T>(destination, results[pixel]);
  }
}

template <class T, int kWidth, int kRows, int kColumns>
auto patches_for(const Sliding::Axis& axis) {
  if (axis.kernel == 3)
    return axis.stride == 1 ? depthwise_patches<T, kWidth, kRows, kColumns, 3, 1>
                            : depthwise_patches<T, kWidth, kRows, kColumns, 3, 2>;
  return axis.stride == 1 ? depthwise_patches<T, kWidth, kRows, kColumns, 5, 1>
                          : depthwise_patches<T, kWidth, kRows, kColumns, 5, 2>;
}

}  // namespace

void launch_depthwise_convolution(const ConvolutionArguments& arguments, cudaStream_t stream) {
  with_any_pack(arguments.sliding.type, arguments.sliding.width, [&]<class T, int kWidth> {
    const auto kernel = arguments.sliding.is_3x3() ? depthwise_convolution<T, kWidth, WindowKind::Unrolled3x3>
                                                   : depthwise_convolution<T, kWidth, WindowKind::Any>;
    launch_threads(kernel, arguments.sliding.count, arguments, stream);
  });
}

void launch_depthwise_patches(const PatchArguments& arguments, cudaStream_t stream) {
  const Sliding& sliding = arguments.convolution.sliding;
  with_any_pack(sliding.type, sliding.width, [&]<class T, int kWidth> {
    if constexpr (kWidth == 2 || kWidth == 4) {
      const auto kernel = arguments.patch.rows == kFlatPatch.rows
                              ? patches_for<T, kWidth, kFlatPatch.rows, kFlatPatch.columns>(sliding.axes[2])
                              : patches_for<T, 4, kTallPatch.rows, kTallPatch.columns>(sliding.axes[2]);
      launch_threads(kernel, sliding.count, arguments, stream);
    }
  });
}

}  // namespace tandem::cuda
