// The DLA's deconvolution has no padding, groups or dilation.

#include "dla/rewrites/families.h"
#include "dla/rewrites/filter.h"

namespace tandem::dla {
namespace {

Results plain(Patch& p) { return {deconvolve(p, p.x, ungrouped(Filter::of(p.call)))}; }

/// Puts zeros between the elements, with a deconvolution whose kernel is its stride.
std::string spread_out(Patch& p, const std::string& x, const Shape& strides) {
  if (strides == Shape{1, 1}) return x;
  const Shape& shape = p.shape(x);
  Filter spreading = Filter::blank(shape[1], shape[1], strides);
  for (int64_t channel = 0; channel < shape[1]; ++channel) spreading.at(channel, channel, 0, 0) = 1;
  spreading.strides = strides;
  spreading.output = {shape[2] * strides[0], shape[3] * strides[1]};
  return deconvolve(p, x, spreading);
}

/// A deconvolution is a convolution of the spread-out input with the mirrored kernel.
template <bool kByAxis>
Results as_convolution(Patch& p) {
  const Filter original = Filter::of(p.call);
  const int64_t inputs = original.rows() / original.groups;
  Filter mirrored =
      resized(original, {original.columns() * original.groups, inputs, original.kernel(0), original.kernel(1)});
  for_each_index(original.weights.shape(), [&](const Shape& tap, int64_t) {
    mirrored.at(tap[0] / inputs * original.columns() + tap[1], tap[0] % inputs, original.kernel(0) - 1 - tap[2],
                original.kernel(1) - 1 - tap[3]) = original.at(tap);
  });
  mirrored.strides = {1, 1};
  for (const size_t axis : {0, 1}) mirrored.before[axis] = original.extent(axis) - 1 - original.before[axis];

  const Shape& strides = original.strides;
  const std::string spread =
      kByAxis ? spread_out(p, spread_out(p, p.x, {strides[0], 1}), {1, strides[1]}) : spread_out(p, p.x, strides);
  return {convolve(p, spread, mirrored)};
}

}  // namespace

std::vector<Rewrite> deconvolution_rewrites() {
  return {
      {"plain-deconv",
       "A deconvolution's groups and dilation become zeros in its weights, and its padding a crop behind it.",
       {"ConvTranspose"},
       {"deconv-dilation", "deconv-groups", "deconv-padding", "unsupported-op"},
       {plain}},
      {"deconv-as-conv",
       "A deconvolution only spreads its input out, and a convolution applies the kernel.",
       {"ConvTranspose"},
       {},
       {as_convolution<false>, as_convolution<true>}},
  };
}

}  // namespace tandem::dla
