#include "backends/cuda/libraries/candidates.h"
#include "backends/cuda/operations/epilogue.h"
#include "backends/cuda/operations/layout.h"
#include "backends/cuda/operations/lowering.h"
#include "backends/cuda/operations/tiled_convolution.h"

namespace tandem::cuda {
namespace {

Candidates library_candidates(Context& context, MatrixProduct product) {
  Factors factors{.left = context.address(product.left)};
  View& right = product.right;
  if (context.is_constant(right)) {
    // With depth innermost in both factors, as tensor cores read them.
    const std::vector<size_t> order{0, 2, 1};
    const View distinct = right.strides[0] == 0 ? right.sliced(0, 0, 1) : right;
    factors.right = context.pack(factors.preparation, distinct, product.output.type, order);
    right = dense_view(product.output.type, distinct.shape, order).broadcast_to(right.shape);
  } else {
    factors.right = context.address(right);
  }
  return cublas_candidates(context, product, factors);
}

Candidates own_candidates(Context& context, const MatrixProduct& product) {
  if (product.output.shape[0] > 1) return {};
  const auto as_images = [](const View& matrix) { return *matrix.reshaped({matrix.shape[1], matrix.shape[2], 1, 1}); };
  Convolution convolution{.input = as_images(product.left),
                          .weights = as_images(product.right.permuted({0, 2, 1})),
                          .output = as_images(product.output),
                          .window = Convolution::one_pixel(),
                          .epilogue = product.epilogue};
  if (auto& residual = convolution.epilogue.residual) residual = as_images(*residual);
  return fits_tiles(context, convolution) ? tile_candidates(context, convolution) : Candidates();
}

}  // namespace

Routine lower(Context& context, const MatrixProduct& product) {
  const std::string problem =
      fmt::format("product of {} and {} {} to {}, {}", signature(product.left),
                  context.is_constant(product.right) ? "constant" : "variable", signature(product.right),
                  signature(product.output), signature(product.epilogue));
  return context.tuner.choose(
      context.queue, problem,
      {[&] { return own_candidates(context, product); }, [&] { return library_candidates(context, product); }});
}

}  // namespace tandem::cuda
