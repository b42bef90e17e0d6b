#include "engine/flexible_cpu.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "backends/cpu/cpu_backend.h"

namespace tandem::testing {
namespace {

void expect_contract(const Plan& plan, const Convolution& op) {
  const bool in_int8 = op.input.quantization.has_value();
  EXPECT_EQ(op.weights.type, in_int8 ? DataType::Int8 : DataType::Float32);
  EXPECT_EQ(op.epilogue.scales.has_value(), in_int8);
  const View residual = op.epilogue.residual.value_or(op.output);
  if (!op.is_common() || !plan.constant_under(op.weights) || (!in_int8 && plan.working_type != DataType::Float16)) {
    for (const View& view : {op.input, op.output, residual})
      EXPECT_TRUE(view.type == plan.working_type && view.is_dense(channels_last_order(view.rank())));
    return;
  }
  const bool has_few_channels = op.groups == 1 && op.input.shape[1] <= Convolution::kFewChannels;
  EXPECT_TRUE(has_few_channels || (has_even_pixels(op.input) && op.input.type != DataType::Float32));
  EXPECT_TRUE(as_pixels(op.output));
  EXPECT_TRUE(!op.epilogue.residual || has_even_pixels(residual));
}

class Rewriter {
 public:
  explicit Rewriter(const Plan& plan) : plan_(plan) {
    plan_.steps.clear();
    for (const Step& step : plan.steps) std::visit([&](const auto& op) { rewrite(op); }, step.operation);
    plan_.working_type = DataType::Float32;
  }

  const Plan& plan() const { return plan_; }

 private:
  void rewrite(Convolution op) {
    expect_contract(plan_, op);
    const std::vector<size_t> order = channels_last_order(op.input.rank());
    if (const std::optional<View> scales = std::exchange(op.epilogue.scales, {})) {
      op.input.quantization.reset();
      const View steps = op.weights;
      op.weights = allocate(steps.shape, row_major_order(4));
      pointwise({ScalarOp::Mul}, {steps, *scales->reshaped({steps.shape[0], 1, 1, 1})}, op.weights);
    }
    op.input = read(op.input, order);
    if (op.epilogue.residual) op.epilogue.residual = read(*op.epilogue.residual, order);
    add_writing(op, op.output, order);
  }

  void rewrite(Pooling op) {
    EXPECT_TRUE(has_even_pixels(op.input) && has_even_pixels(op.output) && op.input.has_format_of(op.output));
    EXPECT_TRUE(!op.input.quantization || op.kind == Pooling::Kind::Max);
    op.input = read(op.input, channels_last_order(op.input.rank()));
    add_writing(op, op.output, channels_last_order(op.input.rank()));
  }

  void rewrite(MatrixProduct op) {
    for (View* factor : {&op.left, &op.right}) *factor = read(*factor, row_major_order(3));
    if (op.epilogue.residual) op.epilogue.residual = read(*op.epilogue.residual, row_major_order(3));
    add_writing(op, op.output, row_major_order(3));
  }

  void rewrite(Pointwise op) {
    const std::vector<View> views = views_of(op);
    if (std::ranges::none_of(views, [](const View& view) { return view.quantization.has_value(); })) {
      plan_.steps.push_back({op});
      return;
    }
    EXPECT_TRUE(std::ranges::all_of(views, &View::is_real));
    for (View& input : op.inputs) input = read(input, row_major_order(input.rank()));
    add_writing(op, op.output, row_major_order(op.output.rank()));
  }

  template <class Other>
  void rewrite(const Other& op) {
    for (const View& view : views_of(op)) EXPECT_FALSE(view.quantization);
    plan_.steps.push_back({op});
  }

  View allocate(const Shape& shape, const std::vector<size_t>& order) {
    View view = dense_view(DataType::Float32, shape, order);
    view.buffer = plan_.buffers.size();
    plan_.buffers.push_back({.bytes = byte_count(view.type, shape), .arena_offset = plan_.arena_bytes});
    plan_.arena_bytes += round_up(static_cast<int64_t>(plan_.buffers.back().bytes), kArenaAlignment);
    return view;
  }

  View scale_of(const View& view) {
    plan_.buffers.push_back({sizeof(float), Tensor::scalar(view.quantization ? view.quantization->scale : 1)});
    return {plan_.buffers.size() - 1, DataType::Float32};
  }

  void pointwise(ScalarFunction function, const std::vector<View>& inputs, const View& output) {
    std::vector<View> views{output};
    for (const View& input : inputs) views.push_back(input.broadcast_to(output.shape));
    coalesce(views);
    plan_.steps.push_back({Pointwise{function, {views.begin() + 1, views.end()}, views[0]}});
  }

  View read(const View& view, const std::vector<size_t>& order) {
    const View numbers = allocate(view.shape, order);
    pointwise({ScalarOp::Mul}, {view, scale_of(view)}, numbers);
    return numbers;
  }

  /// `output` belongs to `op`.
  template <class Op>
  void add_writing(Op& op, View& output, const std::vector<size_t>& order) {
    const View numbers = allocate(output.shape, order);
    const View target = std::exchange(output, numbers);
    plan_.steps.push_back({op});
    if (!target.quantization) {
      pointwise({}, {numbers}, target);
      return;
    }
    pointwise({ScalarOp::Div}, {numbers, scale_of(target)}, numbers);
    if (target.quantization->ties_to_even) pointwise({ScalarOp::Round}, {numbers}, numbers);
    pointwise({ScalarOp::RoundToInt8, 1}, {numbers}, target);
  }

  Plan plan_;
};

class FlexibleCpu final : public Backend {
 public:
  std::string description() const override { return "flexible CPU"; }
  Abilities abilities() const override { return {.float16 = true, .flexible = true}; }
  size_t free_memory() const override { return cpu_->free_memory(); }
  std::unique_ptr<Executable> compile(const Plan& plan) const override { return cpu_->compile(Rewriter(plan).plan()); }

 private:
  std::unique_ptr<Backend> cpu_ = cpu::make_backend();
};

}  // namespace

std::unique_ptr<Backend> make_flexible_cpu() { return std::make_unique<FlexibleCpu>(); }

}  // namespace tandem::testing
