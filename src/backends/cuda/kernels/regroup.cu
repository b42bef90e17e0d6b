#include "backends/cuda/kernels/indexing.cuh"
#include "backends/cuda/kernels/packs.cuh"
#include "backends/cuda/kernels/regroup.h"

namespace tandem::cuda {
namespace {

template <class From, class To>
__global__ void regroup(const __grid_constant__ RegroupArguments arguments) {
  constexpr int kWidth = kMaxPackBytes / sizeof(To);
  const RegroupArguments::Axis& rows = arguments.rows;
  const RegroupArguments::Axis& columns = arguments.columns;
  uint32_t image = thread_index();
  uint32_t row = peel(image, arguments.packs_per_image);
  uint32_t block_row = peel(row, arguments.packs_per_pixel) * kWidth;
  const int column = peel(row, arguments.output_width);
  uint32_t channel = peel(block_row, arguments.channels);
  uint32_t block_column = peel(block_row, columns.block);
  await_inputs();
  if (thread_index() >= arguments.count) return;

  const From* input = static_cast<const From*>(arguments.input) + static_cast<int>(image) * arguments.image_stride;
  std::array<To, kWidth> elements;
#pragma unroll
  for (To& element : elements) {
    const uint32_t y = rows.origin + row * rows.block.value + block_row;
    const uint32_t x = columns.origin + column * columns.block.value + block_column;
    const bool inside = row < rows.output && block_row < rows.block.value && y < rows.input && x < columns.input;
    const auto offset = static_cast<int>(y * rows.stride + x * columns.stride + channel * arguments.channel_stride);
    element = static_cast<To>(inside ? input[offset] : From{});
    if (++channel == arguments.channels.value) channel = 0, ++block_column;
    if (block_column == columns.block.value) block_column = 0, ++block_row;
  }
  pack_at<To, kWidth>(arguments.output, static_cast<int>(thread_index()) * kWidth) =
      as_bits<Pack<To, kWidth>>(elements);
}

}  // namespace

void launch_regroup(const RegroupArguments& arguments, cudaStream_t stream) {
  auto kernel = regroup<int8_t, int8_t>;
  if (arguments.input_type == DataType::Float32) kernel = regroup<float, half>;
  if (arguments.input_type == DataType::Float16) kernel = regroup<half, half>;
  launch_threads(kernel, arguments.count, arguments, stream);
}

}  // namespace tandem::cuda
