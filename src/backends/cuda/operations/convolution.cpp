#include <fmt/ranges.h>

#include <algorithm>

#include "backends/cuda/libraries/candidates.h"
#include "backends/cuda/operations/convolution_as_product.h"
#include "backends/cuda/operations/epilogue.h"
#include "backends/cuda/operations/layout.h"
#include "backends/cuda/operations/lowering.h"
#include "backends/cuda/operations/tiled_convolution.h"

namespace tandem::cuda {
namespace {

/// Past this many products for each output, the direct kernel cannot beat a library's and is slow to time.
constexpr int64_t kMaxDirectDepth = 160;

int64_t inputs_per_group(const Convolution& convolution) { return convolution.input.shape[1] / convolution.groups; }
int64_t outputs_per_group(const Convolution& convolution) { return convolution.output.shape[1] / convolution.groups; }

/// [group, tap, input channel, output channel]
View weights_by_group(const Convolution& convolution) {
  const Shape& shape = convolution.weights.shape;
  const int64_t taps = element_count(convolution.window.kernel);
  const View split = *convolution.weights.reshaped({convolution.groups, shape[0] / convolution.groups, shape[1], taps});
  return convolution.transposed ? split.permuted({0, 3, 1, 2}) : split.permuted({0, 3, 2, 1});
}

int widest_pack(DataType type) { return std::min(kMaxPackWidth, kMaxPackBytes / static_cast<int>(size_of(type))); }

/// For a kernel with a thread for each pack of the output.
ConvolutionArguments arguments_for(Context& context, Routine& routine, const Convolution& convolution, int width) {
  const auto& [input, weights, output, window, groups, transposed, epilogue] = convolution;
  const auto order = convolution.is_depthwise() ? std::vector<size_t>{1, 0, 2, 3} : row_major_order(4);
  return {.sliding = sliding_of(window, input, output, width),
          .input = context.address(input),
          .weights = context.pack(routine, weights_by_group(convolution), input.type, order),
          .destination = destination_of(context, routine, epilogue, output, width),
          .inputs_per_group = static_cast<int>(inputs_per_group(convolution)),
          .outputs_per_group = Divisor(outputs_per_group(convolution)),
          .transposed = transposed};
}

Routine by_pixels(Context& context, const Convolution& convolution, int width) {
  Routine routine;
  const ConvolutionArguments arguments = arguments_for(context, routine, convolution, width);
  routine.launches.push_back(
      bind_kernel(convolution.is_depthwise() ? launch_depthwise_convolution : launch_direct_convolution, arguments));
  return routine;
}

Routine by_patches(Context& context, const Convolution& convolution, int width, Patch patch) {
  Routine routine;
  const Shape& sides = convolution.window.output;
  PatchArguments arguments{arguments_for(context, routine, convolution, width), patch, static_cast<int>(sides[0]),
                           static_cast<int>(sides[1])};
  Sliding& sliding = arguments.convolution.sliding;
  sliding.axes[1].output = Divisor(ceil_div(sides[0], patch.rows));
  sliding.axes[2].output = Divisor(ceil_div(sides[1], patch.columns));
  sliding.count = static_cast<uint32_t>(sliding.count / element_count(sides)) * sliding.axes[1].output.value *
                  sliding.axes[2].output.value;
  routine.launches.push_back(bind_kernel(launch_depthwise_patches, arguments));
  return routine;
}

bool fits_patches(const Convolution& convolution) {
  const Window& window = convolution.window;
  const auto is_square = [](const Shape& sides, int64_t one, int64_t other) {
    return sides == Shape{one, one} || sides == Shape{other, other};
  };
  return is_square(window.kernel, 3, 5) && is_square(window.strides, 1, 2) && window.dilations == Shape{1, 1} &&
         !convolution.epilogue.residual && is_plain(convolution.epilogue, convolution.output, convolution.input.type);
}

/// Bound by memory, so no library beats one pass with the epilogue in it. Narrow packs make more threads.
Candidates depthwise_candidates(Context& context, const Convolution& convolution) {
  std::vector<View> views = finished_views(convolution.epilogue, convolution.output);
  views.push_back(*as_pixels(convolution.input));
  const int widest = common_width(views, widest_pack(convolution.input.type));

  Candidates candidates;
  for (int width = widest; width >= std::min(widest, 2); width /= 2)
    candidates.push_back(
        {fmt::format("pixels of {}", width), [&, width] { return by_pixels(context, convolution, width); }});
  const auto add_patches = [&](int width, Patch patch) {
    if (width > widest || !fits_patches(convolution)) return;
    candidates.push_back({fmt::format("patches {}x{} of {}", patch.rows, patch.columns, width),
                          [&, width, patch] { return by_patches(context, convolution, width, patch); }});
  };
  add_patches(2, kFlatPatch);
  add_patches(4, kFlatPatch);
  add_patches(4, kTallPatch);
  return candidates;
}

Candidates direct_candidates(Context& context, const Convolution& convolution) {
  const int widest = run_width(dense_view(convolution.input.type, {}, {}), outputs_per_group(convolution));
  const int width = common_width(finished_views(convolution.epilogue, convolution.output), widest);
  const int64_t depth = inputs_per_group(convolution) * element_count(convolution.window.kernel);
  return {{.name = "direct",
           .build = [&, width] { return by_pixels(context, convolution, width); },
           .is_last_resort = depth > kMaxDirectDepth}};
}

/// Whether it makes no use of being flexible.
bool is_dense(const Context& context, const Convolution& convolution) {
  const auto fits = [&](const View& view) {
    return view.type == context.working_type() && view.is_dense(channels_last_order(view.rank()));
  };
  return fits(convolution.input) && fits(convolution.output) &&
         fits(convolution.epilogue.residual.value_or(convolution.output));
}

/// The libraries read the strides of axes of length 1 too.
Convolution with_dense_strides(Convolution convolution) {
  const auto tidy = [](View& view) { view.strides = dense_strides(view.shape, channels_last_order(view.rank())); };
  tidy(convolution.input);
  tidy(convolution.output);
  if (convolution.epilogue.residual) tidy(*convolution.epilogue.residual);
  return convolution;
}

std::string problem_of(const Context& context, const Convolution& convolution) {
  const Window& window = convolution.window;
  return fmt::format("{}convolution of {} to {}, {} kernel {}, strides {}, dilations {}, pads {} {}, {} groups, {}",
                     convolution.transposed ? "transposed " : "", signature(convolution.input),
                     signature(convolution.output), context.is_constant(convolution.weights) ? "constant" : "variable",
                     window.kernel, window.strides, window.dilations, window.pads_begin, window.pads_end,
                     convolution.groups, signature(convolution.epilogue));
}

}  // namespace

Routine lower(Context& context, const Convolution& convolution) {
  const bool dense = is_dense(context, convolution);
  const Convolution tidied = dense ? with_dense_strides(convolution) : convolution;
  std::vector<Family> families;
  const auto add = [&](auto list) { families.emplace_back([&, list] { return list(context, tidied); }); };

  if (convolution.is_depthwise()) {
    add(depthwise_candidates);
  } else {
    if (fits_tiles(context, convolution)) add(tile_candidates);
    if (dense) {
      add(cudnn_candidates);
      add(matrix_product_candidates);
      add(direct_candidates);
    }
  }
  return context.tuner.choose(context.queue, problem_of(context, tidied), families);
}

}  // namespace tandem::cuda
