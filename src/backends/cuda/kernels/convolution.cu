#include "backends/cuda/kernels/convolution.h"
#include "backends/cuda/kernels/destination.cuh"

namespace tandem::cuda {
namespace {

template <class T, int kWidth, WindowKind kKind>
__global__ void direct_convolution(const __grid_constant__ ConvolutionArguments arguments) {
  const Sliding& sliding = arguments.sliding;
  await_inputs();
  if (thread_index() >= sliding.count) return;
  const Place place = locate(sliding, thread_index());

  const int inputs = arguments.inputs_per_group;
  const int outputs = static_cast<int>(arguments.outputs_per_group.value);
  uint32_t group = place.channel;
  const int filter = peel(group, arguments.outputs_per_group);
  const T* input = static_cast<const T*>(arguments.input) + group * inputs;
  const T* filters = static_cast<const T*>(arguments.weights) + group * sliding.taps() * inputs * outputs + filter;

  Floats<kWidth> sums{};
  for_each_tap<kKind>(sliding, place, [&](int tap, int offset, bool inside) {
    if (!inside) return;
#pragma unroll 4
    for (int channel = 0; channel < inputs; ++channel) {
      const float x = input[offset + channel];
      const auto weights = load_pack<T, kWidth>(filters, (tap * inputs + channel) * outputs);
      for (int i = 0; i < kWidth; ++i) sums[i] += x * weights[i];
    }
  });
  finish<kWidth>(arguments.destination, place.pixel, place.channel, sums);
}

template <class T, int kWidth>
__global__ void unfold(const __grid_constant__ UnfoldArguments arguments) {
  const Sliding& sliding = arguments.sliding;
  await_inputs();
  if (thread_index() >= sliding.count) return;
  const Place place = locate(sliding, thread_index());
  const int row = (static_cast<int>(thread_index()) * kWidth - place.channel) * sliding.taps();

  for_each_tap<WindowKind::Any>(sliding, place, [&](int tap, int offset, bool inside) {
    const auto x = load_pack<T, kWidth>(arguments.input, offset + place.channel, inside);
    store_pack<T, kWidth>(arguments.output, row + tap * sliding.channels() + place.channel, x);
  });
}

template <class T, int kWidth>
__global__ void epilogue(const __grid_constant__ EpilogueArguments arguments) {
  await_inputs();
  if (thread_index() >= arguments.count) return;
  const void* output = arguments.destination.output.elements.data;
  const auto sums = load_pack<T, kWidth>(output, static_cast<int>(thread_index()) * kWidth);
  uint32_t pixel = thread_index();
  const int channel = peel(pixel, arguments.packs_per_pixel) * kWidth;
  finish<kWidth>(arguments.destination, pixel, channel, sums);
}

}  // namespace

void launch_direct_convolution(const ConvolutionArguments& arguments, cudaStream_t stream) {
  with_pack(arguments.sliding.type, arguments.sliding.width, [&]<class T, int kWidth> {
    const auto kernel = arguments.transposed ? direct_convolution<T, kWidth, WindowKind::Transposed>
                                             : direct_convolution<T, kWidth, WindowKind::Any>;
    launch_threads(kernel, arguments.sliding.count, arguments, stream);
  });
}

void launch_unfold(const UnfoldArguments& arguments, cudaStream_t stream) {
  const Sliding& sliding = arguments.sliding;
  with_pack(sliding.type, sliding.width,
            [&]<class T, int kWidth> { launch_threads(unfold<T, kWidth>, sliding.count, arguments, stream); });
}

void launch_epilogue(const EpilogueArguments& arguments, cudaStream_t stream) {
  with_pack(arguments.destination.output.elements.type, arguments.destination.width,
            [&]<class T, int kWidth> { launch_threads(epilogue<T, kWidth>, arguments.count, arguments, stream); });
}

}  // namespace tandem::cuda
