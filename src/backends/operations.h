#pragma once

#include <array>
#include <functional>
#include <variant>

#include "backends/view.h"
#include "graph/ops/grid_sample.h"
#include "graph/ops/reduction.h"
#include "graph/ops/sampling.h"
#include "graph/ops/scalar.h"
#include "graph/ops/suppression.h"
#include "graph/ops/window.h"

// The few operations that a back end implements; the planner expresses every op in them.
//
// "Working type" is the plan's: float32, or float16 on a back end that has it. Arithmetic is in float32 either way.
// No view is empty, and an output shares no memory with an input unless the operation says that it may.
namespace tandem {

/// What a back end takes beyond what each operation says.
struct Abilities {
  bool float16 = false;
  /// Quantized views: in a Pointwise whose views are all float32, float16 or quantized; on both sides of a max Pooling,
  /// with one scale; and in a flexible Convolution. Also a Pooling between any images that `has_even_pixels`.
  bool flexible = false;
  /// The images of any Convolution or Pooling need only have even pixels, so they may be parts of a concatenation.
  /// Without groups, a convolution's input of up to kFewChannels may have any strides.
  bool sliced_images = false;
  /// The threads that share the lines of chained steps, or 0 if it takes no chains. See Step.
  int chain_threads = 0;
};

/// What a convolution or a matrix product does to each sum before it stores it: scales, bias, residual, activation.
struct Epilogue {
  std::optional<View> bias;      ///< Dense float32, one per output channel or column.
  std::optional<View> residual;  ///< With the output's type, shape and strides.
  ScalarFunction activation;     ///< Identity, or a function for which `is_activation` holds.
  std::optional<View> scales;    ///< Like the bias. Only for sums of int8, to which they give their meaning.
};

/// Over two or three spatial axes. Input and output are dense, channels-last and of the working type.
///
/// One that `is_common` and has constant weights is flexible, on a back end with that ability, if the working type is
/// float16 or its input is quantized. Then:
/// - a quantized input goes with int8 weights, and with scales;
/// - the input and the residual need only have even pixels, and the output need only be seen `as_pixels`;
/// - the output and the residual may each be float32, float16 or quantized;
/// - without groups, an input of up to kFewChannels may have any strides, and may be float32 in place of float16.
struct Convolution {
  View input;
  /// Dense, row-major float32 in ONNX's axis order. Nearly always a constant, which the back end packs once.
  View weights;
  View output;
  /// Pads are never negative. Transposed, the output's size may go past what the pads leave; only the bias lands there.
  Window window;
  int64_t groups = 1;
  bool transposed = false;
  Epilogue epilogue;

  static constexpr int64_t kFewChannels = 4;

  /// Of a matrix product: a row is an image of one pixel.
  static Window one_pixel() { return {{1, 1}, {1, 1}, {1, 1}, {0, 0}, {0, 0}, {1, 1}}; }

  bool is_depthwise() const {
    return !transposed && groups > 1 && groups == input.shape[1] && groups == output.shape[1];
  }
  bool is_common() const { return window.rank() == 2 && !transposed && (groups == 1 || is_depthwise()); }
};

/// Over two or three spatial axes. Input and output are dense, channels-last and of the working type.
/// With `ceil_mode` the last window may hang over the end pads; what hangs over is never counted.
struct Pooling {
  enum class Kind : uint8_t { Max, Average, AverageCountingPads };

  View input;
  View output;
  Window window;
  Kind kind = Kind::Max;
};

/// [batch, rows, depth] times [batch, depth, columns]. The output is dense and row-major.
/// Each matrix of an operand is dense, row-major or column-major, and its batch stride is the matrix's size or 0.
/// All are of the working type, except that a constant `right` is float32 and the back end packs it once.
struct MatrixProduct {
  View left;
  View right;
  View output;
  Epilogue epilogue;
};

/// output = activation(function(inputs...)), element by element. With Identity it is the copy and the cast.
/// The views have one shape, any types and any strides, and are coalesced. The output may be an input.
struct Pointwise {
  ScalarFunction function;
  std::vector<View> inputs;
  View output;
  ScalarFunction activation;
  bool on_integers = false;  ///< Compute in int64 instead of float32.
};

/// Views of one rank, whose last `inner_rank` axes span a row and whose others count the rows.
/// They have any strides and are float32 or float16, except that an index is int64.
struct Rows {
  View input;
  View output;
  size_t inner_rank = 1;
};

/// Collapses each row to one element; the output's inner axes have length 1.
struct Reduction {
  enum class Kind : uint8_t { Sum, Mean, Max, Min, Prod, L1, L2, SumSquare, ArgMax, ArgMin };

  Rows rows;
  Kind kind = Kind::Sum;
  bool last_index = false;  ///< Which of equal extremes ArgMax and ArgMin name.
};

/// Rescales each row as a whole.
struct Normalization {
  enum class Kind : uint8_t { Softmax, LogSoftmax, Standardize };

  Rows rows;
  Kind kind = Kind::Softmax;
  float epsilon = 0;  ///< Standardize gives (x - mean) / sqrt(variance + epsilon).
};

/// Resamples the first two axes by their taps and keeps the others: Resize, mirrored pads, a Gather by constants.
/// The views have any strides and are float32 or float16.
struct Resampling {
  View input;
  View output;
  std::array<Taps, 2> taps;
};

/// Samples images at the points of a grid. The views are float32 or float16.
struct GridSampling {
  View input;   ///< [images, channels, one to three spatial axes], with any strides.
  View grid;    ///< [images, points, spatial axes], dense and row-major. A point lists the last axis first.
  View output;  ///< [images, channels, points], with any strides.
  AxisSampler sampler;
};

/// Gathers `picks` from the places in `table` that tuples of indices name, or scatters them to there. The two have one
/// type and any strides. An index may count from the end; one that is out of range touches nothing and fails the run.
struct Indexing {
  /// The axes that a tuple indexes, then those of `picks`, each of which may have length 1 instead.
  View table;
  /// The axes of `picks`, each of which may have length 1 instead, then the tuple. Dense, row-major int64.
  View indices;
  View picks;
  /// How a scattered pick joins what is in the table, which has no negative strides. With Identity the last pick in
  /// row-major order stays. Add, Mul, Max and Min take float32 and int64.
  std::optional<ScalarOp> scatter;
  std::string subject;  ///< The node, for the message.

  size_t tuple_length() const { return indices.shape.back(); }
  /// Coalesced, to be walked in row-major order: the picks, where each lies in the table if its indices are 0, and
  /// where its tuple starts.
  std::array<View, 3> walked_views() const;
};

/// The first of each row along the last axis, in order. Ties go to the lower position, and NaN counts as infinity.
struct Ranking {
  View input;      ///< Float32, float16 or int32, with any strides.
  View values;     ///< Of the input's type, and shorter in the last axis.
  View positions;  ///< Int64, with the shape and strides of the values.
  bool largest = true;
};

/// Non-maximum suppression. Of equal scores, the one that comes first in row-major order counts as the better.
struct Suppression {
  View scores;  ///< [images, classes, boxes], float32 or float16 with any strides.
  View boxes;   ///< The same with a last axis of 4, for two opposite corners.
  /// [lists, slots, 3], dense int64: the image, class and box of what is kept, then zeros.
  View picks;
  View counts;  ///< [lists], dense int64: the slots that are filled.
  SuppressionRule rule;
};

/// A rare op that has no kernel, run by the reference evaluator on the host. The views are dense and row-major.
struct HostCall {
  std::vector<View> inputs;
  std::vector<View> outputs;
  /// Takes host tensors that match the views. Throws if the data is bad, as with an index out of range.
  std::function<void(std::span<const Tensor> inputs, std::span<Tensor> outputs)> run;
};

using Operation = std::variant<Convolution, Pooling, MatrixProduct, Pointwise, Reduction, Normalization, Resampling,
                               GridSampling, Indexing, Ranking, Suppression, HostCall>;

/// Every view that the operation reads or writes.
std::vector<View> views_of(const Operation& operation);

}  // namespace tandem
