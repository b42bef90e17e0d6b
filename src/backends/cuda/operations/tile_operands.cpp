#include "backends/cuda/operations/tile_operands.h"

#include "backends/cuda/kernels/regroup.h"
#include "backends/cuda/operations/layout.h"
#include "backends/cuda/operations/lowering.h"
#include "graph/errors.h"

namespace tandem::cuda {
namespace {

/// Of every pixel's first and last byte; 0 unless the view has even pixels of this type.
int64_t pixel_alignment(const View& images, DataType type) {
  if (images.type != type || !has_even_pixels(images)) return 0;
  return pack_width(*as_pixels(images)) * static_cast<int64_t>(size_of(type));
}

/// For an output of `sides` pixels. Each image takes `packs_per_image`.
RegroupArguments regrouping(const View& images, std::array<int, 2> block, std::array<int, 2> origin,
                            std::array<int, 2> sides, const Divisor& packs_per_pixel, int64_t packs_per_image) {
  const auto axis = [&](size_t index) {
    return RegroupArguments::Axis{static_cast<uint32_t>(images.shape[2 + index]),
                                  static_cast<int>(images.strides[2 + index]), origin.at(index),
                                  Divisor(block.at(index)), static_cast<uint32_t>(sides.at(index))};
  };
  const int64_t packs = images.shape[0] * packs_per_image;
  if (!std::in_range<int32_t>(packs * kMaxPackBytes))
    refuse("padded for tensor cores, a tensor of shape {} is past 2 GiB. Use a smaller batch", to_string(images.shape));
  return {.input_type = images.type,
          .image_stride = static_cast<int>(images.strides[0]),
          .channel_stride = static_cast<int>(images.strides[1]),
          .channels = Divisor(images.shape[1]),
          .rows = axis(0),
          .columns = axis(1),
          .count = static_cast<uint32_t>(packs),
          .packs_per_image = Divisor(packs_per_image),
          .packs_per_pixel = packs_per_pixel,
          .output_width = Divisor(sides[1])};
}

}  // namespace

TileOperands::TileOperands(const Convolution& convolution)
    : convolution_(convolution), type_(convolution.input.quantization ? DataType::Int8 : DataType::Float16) {
  const View& input = convolution.input;
  const Window& window = convolution.window;
  const bool has_few_channels = input.shape[1] <= Convolution::kFewChannels;
  const int64_t alignment = pixel_alignment(input, type_);
  regroups_input_ = has_few_channels || alignment < 4;

  for (size_t index = 0; index < 2; ++index) {
    Sliding::Axis& axis = index == 0 ? arguments_.rows : arguments_.columns;
    axis = axis_of(window, input, index);
    // Padding three channels to a pack would waste most of the depth. Blocks of one stride fill it better.
    if (!has_few_channels || axis.dilation > 1 || axis.stride == 1 || axis.stride > axis.kernel) continue;
    block_.at(index) = axis.stride;
    const auto kernel = static_cast<int>(ceil_div(axis.kernel, axis.stride));
    axis = {.input = static_cast<int>(axis.output.value) + kernel - 1, .output = axis.output, .kernel = kernel};
  }

  const auto element_bytes = static_cast<int64_t>(size_of(type_));
  const int64_t channel_bytes = input.shape[1] * block_[0] * block_[1] * element_bytes;
  const int64_t packs_per_tap = ceil_div(channel_bytes, kMaxPackBytes);
  const int64_t pitch_bytes =
      regroups_input_ ? packs_per_tap * kMaxPackBytes : as_pixels(input)->strides[1] * element_bytes;
  arguments_.reads_words = !regroups_input_ && alignment < kMaxPackBytes;
  const auto is_flat = [](const Sliding::Axis& axis) {
    return axis.kernel == 1 && axis.stride == 1 && axis.pad_begin == 0 && std::cmp_equal(axis.input, axis.output.value);
  };
  arguments_.is_flat = is_flat(arguments_.rows) && is_flat(arguments_.columns);
  arguments_.pitch_bytes = static_cast<int>(pitch_bytes);
  arguments_.channel_bytes = static_cast<int>(channel_bytes);
  arguments_.packs_per_tap = Divisor(packs_per_tap);
  arguments_.kernel_width = Divisor(arguments_.columns.kernel);
  arguments_.pixels = static_cast<uint32_t>(convolution.output.size() / convolution.output.shape[1]);
  arguments_.weight_rows = static_cast<uint32_t>(round_up(convolution.output.shape[1], kMaxTileColumns));
  arguments_.slices =
      static_cast<int>(ceil_div(packs_per_tap * arguments_.rows.kernel * arguments_.columns.kernel, kPacksPerSlice));
}

Memory TileOperands::pack_weights(Context& context) const {
  const int64_t slices = arguments_.slices;
  RegroupArguments packing =
      regrouping(convolution_.weights, block_, {0, 0}, {arguments_.rows.kernel, arguments_.columns.kernel},
                 arguments_.packs_per_tap, slices * kPacksPerSlice);
  const Memory by_column = allocate_on_device(size_t{packing.count} * kMaxPackBytes);
  packing.output = by_column.get();

  const Shape words{slices, convolution_.output.shape[1], kSliceBytes / sizeof(int32_t)};
  const View padded = dense_view(DataType::Int32, {slices, arguments_.weight_rows, words[2]}, row_major_order(3));
  const size_t bytes = byte_count(padded.type, padded.shape);
  if (!std::in_range<int32_t>(bytes)) refuse("padded for tensor cores, its weights are past 2 GiB");
  Memory by_slice = allocate_on_device(bytes);
  TANDEM_CHECK(cudaMemsetAsync(by_slice.get(), 0, bytes, context.queue.stream()));
  context.borrow(convolution_.weights, [&](void* original) {
    packing.input = original;
    bind_kernel(launch_regroup, packing)(context.queue);
    copy(dense_view(padded.type, words, {1, 0, 2}), by_column.get(), padded.sliced(1, 0, words[1]),
         by_slice.get())(context.queue);
  });
  return by_slice;
}

TileArguments TileOperands::bind(Context& context, Routine& routine) {
  TileArguments bound = arguments_;
  if (!weights_) weights_ = pack_weights(context);
  bound.weights = routine.memory.emplace_back(weights_).get();

  const View& input = convolution_.input;
  if (!regroups_input_) {
    bound.input = static_cast<std::byte*>(context.address(input));
    return bound;
  }
  // Blocks take the pads in.
  const auto origin = [&](size_t axis) {
    return block_.at(axis) > 1 ? -static_cast<int>(convolution_.window.pads_begin[axis]) : 0;
  };
  RegroupArguments regroup =
      regrouping(input, block_, {origin(0), origin(1)}, {bound.rows.input, bound.columns.input}, bound.packs_per_tap,
                 int64_t{bound.rows.input} * bound.columns.input * bound.packs_per_tap.value);
  regroup.input = context.address(input);
  routine.workspace_bytes = size_t{regroup.count} * kMaxPackBytes;
  routine.launches.emplace_back([regroup](Queue& queue) {
    RegroupArguments placed = regroup;
    placed.output = queue.workspace().data();
    bind_kernel(launch_regroup, placed)(queue);
  });
  return bound;
}

}  // namespace tandem::cuda
