#pragma once

#include <vector>

#include "backends/cpu/routines.h"
#include "backends/view.h"
#include "graph/ops/window.h"

// Kernels see every window and image as having three spatial axes, of which a flat one has depth 1.
namespace tandem::cpu {

using Slides = std::array<Slide, 3>;

/// By batch, channel, depth, height and width.
View as_volume(View image);

Slides slides_of(const Window& window, const View& input);

/// One for each output position. `input_step` is the input's stride along the axis.
std::vector<Span> spans_of(const Slide& slide, int64_t input_step, int64_t end_pad = 0);

}  // namespace tandem::cpu
