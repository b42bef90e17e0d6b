#pragma once

#include "backends/cuda/kernels/tiled/tiles.h"
#include "backends/cuda/operations/context.h"

namespace tandem::cuda {

/// A convolution's input and weights in the form that the tiled kernels read.
class TileOperands {
 public:
  /// Touches no memory yet.
  explicit TileOperands(const Convolution& convolution);

  DataType type() const { return type_; }
  /// With all that concerns the input and the depth, but no addresses.
  const TileArguments& arguments() const { return arguments_; }

  /// Packs the weights, once for all who ask. Adds to the routine what brings the input into form; if that is needed,
  /// the input's address is left null, and stands for the start of the workspace.
  TileArguments bind(Context& context, Routine& routine);

 private:
  Memory pack_weights(Context& context) const;

  Convolution convolution_;
  DataType type_;
  bool regroups_input_ = false;
  std::array<int, 2> block_{1, 1};  ///< Of the input's pixels, that become one.
  TileArguments arguments_;
  Memory weights_;
};

}  // namespace tandem::cuda
