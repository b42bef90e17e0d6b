#include "backends/cpu/outlet.h"

#include <stdexcept>

namespace tandem::cpu {

Outlet::Outlet(const Filter& filter, Memory& memory)
    : output_(filter.output),
      residual_(filter.residual.value_or(filter.output)),
      bias_group_step_(filter.bias ? filter.bias->strides[0] : 0),
      origin_{.output = memory.floats(output_),
              .output_step = output_.strides[kWidth],
              .bias = filter.bias ? memory.floats(*filter.bias) : nullptr,
              .residual = filter.residual ? memory.floats(residual_) : nullptr,
              .residual_step = residual_.strides[kWidth]},
      activation_(filter.activation) {
  if (activation_.op == ScalarOp::Relu) {
    origin_.low = 0;
  } else if (activation_.op == ScalarOp::Clip) {
    origin_.low = activation_.alpha;
    origin_.high = activation_.beta;
  } else if (activation_.op != ScalarOp::Identity) {
    activate_ = memory.routines().map_for(activation_.op);
    if (!activate_) throw std::logic_error("An activation has no vector form.");
  }
}

Destination Outlet::at(int64_t batch, int64_t depth, int64_t line, int64_t column) const {
  const auto offset_in = [&](const View& view) {
    return offset_of(std::array<int64_t, 6>{batch, 0, 0, depth, line, column}, view.strides);
  };
  Destination pixels = origin_;
  pixels.output += offset_in(output_);
  if (pixels.residual) pixels.residual += offset_in(residual_);
  return pixels;
}

Destination Outlet::at(const Line& line) const {
  Destination pixels = at(line.batch, line.depth, line.y, 0);
  if (line.output) pixels.output = line.output;
  return pixels;
}

Destination Outlet::narrowed(Destination pixels, int64_t group, int64_t channel) const {
  pixels.output += group * output_.strides[kGroup] + channel;
  if (pixels.bias) pixels.bias += group * bias_group_step_ + channel;
  if (pixels.residual) pixels.residual += group * residual_.strides[kGroup] + channel;
  return pixels;
}

bool Outlet::joins_lines() const {
  const auto joins = [](const View& view) {
    return view.strides[kHeight] == view.strides[kWidth] * view.shape[kWidth];
  };
  return joins(output_) && joins(residual_);
}

void Outlet::activate(const Destination& sums, int64_t pixels, int64_t channels) const {
  if (!activate_) return;
  const Floats values{.data = sums.output, .row = sums.output_step};
  const bool is_flat = sums.output_step == channels;
  activate_(activation_, {values}, values, is_flat ? Extent{1, 1, pixels * channels} : Extent{1, pixels, channels});
}

}  // namespace tandem::cpu
