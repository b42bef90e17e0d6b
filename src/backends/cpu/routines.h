#pragma once

#include <array>
#include <limits>
#include <span>

#include "graph/ops/scalar.h"

// The innermost loops, which simd/ compiles once for each instruction set. They see plain pointers, in one thread, and
// all strides and offsets count floats.
namespace tandem::cpu {

struct Extent {
  int64_t planes = 1;
  int64_t rows = 1;
  int64_t columns = 1;
};

/// Where the elements of an Extent lie.
template <class T>
struct Strided {
  T* data = nullptr;
  int64_t plane = 0;
  int64_t row = 0;
  int64_t column = 1;

  T* at(int64_t plane_index, int64_t row_index) const { return data + plane_index * plane + row_index * row; }
};

using Floats = Strided<float>;

/// Applies a function to each element. The columns of the output have the stride 1, and those of an input 1 or 0.
using Map = void (*)(ScalarFunction function, const std::array<Floats, 3>& inputs, const Floats& output, Extent extent);

/// Where sums go, by pixel and channel, and what happens to them on the way.
struct Destination {
  float* output = nullptr;
  int64_t output_step = 0;  ///< From pixel to pixel.
  const float* bias = nullptr;
  const float* residual = nullptr;
  int64_t residual_step = 0;
  float low = -std::numeric_limits<float>::infinity();
  float high = std::numeric_limits<float>::infinity();

  void skip(int64_t pixels) {
    output += pixels * output_step;
    if (residual) residual += pixels * residual_step;
  }
  bool is_bounded() const {
    return low > -std::numeric_limits<float>::infinity() || high < std::numeric_limits<float>::infinity();
  }
};

/// Neighbouring inputs that a sum runs over, as offsets from where its pixel's window starts. Never empty.
struct Run {
  int64_t first = 0;
  int64_t end = 0;
};

/// Some pixels times one panel of weights.
struct PanelProduct {
  const float* input = nullptr;
  std::span<const int64_t> windows;  ///< Where each pixel's starts in the input.
  std::span<const Run> runs;
  const float* weights = nullptr;  ///< For each element of the runs, the columns padded to whole vectors.
  int64_t columns = 0;
  const float* upcoming = nullptr;  ///< What to bring into the cache meanwhile: the next weights or inputs.
  int64_t upcoming_floats = 0;      ///< Of those, for each row of the weights.
  int64_t lookahead = 0;   ///< Also bring in the outputs and residuals that are this many pixels further on, unless 0.
  bool continues = false;  ///< The output holds the sums so far, in place of the bias.
  Destination destination;
};

/// Along one axis, the taps of one placement of a window that fall on the input.
struct Span {
  int64_t first = 0;  ///< As an offset into the input.
  int64_t step = 0;
  int64_t count = 1;
  int64_t skipped = 0;                                 ///< The taps before the first.
  int64_t padded_count = 1;                            ///< With those on the pads.
  int64_t wrap = std::numeric_limits<int64_t>::max();  ///< The size of an input that is a ring.

  int64_t at(int64_t tap) const {
    const int64_t offset = first + tap * step;
    return offset < wrap ? offset : offset - wrap;
  }
};

/// How a window slides along one axis. The pad may be negative.
struct Slide {
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad = 0;
  int64_t inputs = 1;
  int64_t outputs = 1;

  /// How many input positions this many outputs span.
  int64_t reach(int64_t count) const { return (count - 1) * stride + (kernel - 1) * dilation + 1; }
  bool operator==(const Slide&) const = default;
};

/// One line of the output of a depthwise convolution.
struct DepthwiseLine {
  const float* image = nullptr;
  int64_t pixel_step = 0;
  int64_t channels = 0;
  Span depth;
  Span height;
  Slide width;
  const float* weights = nullptr;  ///< By tap, with the channels padded to whole vectors.
  int64_t kernel_height = 1;
  Destination destination;
};

enum class PoolOp : uint8_t { Max, Average, AverageCountingPads };

/// One line of the output of a pool.
struct PoolLine {
  PoolOp op = PoolOp::Max;
  const float* image = nullptr;
  int64_t channels = 0;
  Span depth;
  Span height;
  std::span<const Span> widths;
  float* output = nullptr;
  int64_t output_step = 0;
};

enum class RowOp : uint8_t { Sum, Mean, Max, Min, Prod, L1, L2, SumSquare, Softmax, LogSoftmax, Standardize };

/// Reduces or rescales groups of elements. All columns have the stride 1, and the output may be the input.
struct RowWork {
  RowOp op = RowOp::Sum;
  float epsilon = 0;
  /// A group is one column of a plane, and otherwise a whole plane.
  bool by_column = false;
  Floats input;
  Floats output;
  Extent extent;
};

/// Each row of the output is a weighted sum of `width` rows of the input.
struct Blend {
  Floats input;
  Floats output;
  Extent extent;  ///< Of the output.
  int64_t width = 1;
  const int64_t* sources = nullptr;
  const float* weights = nullptr;
};

struct Routines {
  int64_t lanes;             ///< The floats in a vector.
  int64_t panel_vectors;     ///< The most that a panel of weights is wide.
  const Routines* narrower;  ///< Those with half the lanes and the same arithmetic, if any.

  /// Masked halves of vectors straddle cache lines, and are slower than whole ones of half the size.
  const Routines& for_channels(int64_t channels) const {
    return narrower && channels <= narrower->lanes ? *narrower : *this;
  }

  void (*copy)(const Floats& from, const Floats& to, Extent extent);
  /// Null for a function that has no vector form.
  Map (*map_for)(ScalarOp op);
  void (*multiply)(const PanelProduct& product);
  void (*convolve_depthwise)(const DepthwiseLine& line);
  void (*pool)(const PoolLine& line);
  void (*work_on_rows)(const RowWork& work);
  /// For each column of one plane, the row that holds the largest of `sign` times its elements.
  void (*find_extremes)(const Floats& input, Extent extent, float sign, bool last, const Strided<int64_t>& output);
  void (*blend)(const Blend& blend);

  // Winograd's transforms. The 36 points are the planes of `points`, and the tiles its rows, padded to whole vectors.
  /// The nine taps are planes of `count` floats.
  void (*spread_weights)(Strided<const float> taps, int64_t count, Floats points);
  /// Of tiles along a line of an image that is by line, pixel and channel, and is zero all around.
  void (*spread_inputs)(Floats image, Extent extent, int64_t top, int64_t left, int64_t tiles, Floats points);
  /// `extent` counts the lines, pixels and channels that are wanted of the tiles.
  void (*gather_sums)(Floats points, Extent extent, std::array<Destination, 4> lines);
};

namespace portable {
extern const Routines routines;
}
namespace avx2 {
extern const Routines routines;
}
namespace avx512 {
extern const Routines routines;
}

}  // namespace tandem::cpu
