#include "backends/cpu/line.h"
#include "backends/cpu/spans.h"

namespace tandem::cpu {
namespace {

PoolOp pool_op(Pooling::Kind kind) {
  if (kind == Pooling::Kind::Max) return PoolOp::Max;
  return kind == Pooling::Kind::Average ? PoolOp::Average : PoolOp::AverageCountingPads;
}

class Pool {
 public:
  Pool(const Pooling& op, Memory& memory)
      : routines_(&memory.routines()),
        op_(pool_op(op.kind)),
        from_(as_volume(op.input)),
        to_(as_volume(op.output)),
        input_(memory.floats(from_)),
        output_(memory.floats(to_)) {
    const Slides slides = slides_of(op.window, op.input);
    Shape end_pads = op.window.pads_end;
    end_pads.insert(end_pads.begin(), slides.size() - end_pads.size(), 0);
    for (size_t axis = 0; axis < 3; ++axis)
      spans_[axis] = spans_of(slides[axis], from_.strides[2 + axis], end_pads[axis]);
  }

  void operator()() const {
    parallel_for(to_.shape[0] * to_.shape[2] * to_.shape[3], from_.size(), [&](int64_t index) {
      const auto [plane, y] = std::div(index, to_.shape[3]);
      const auto [batch, z] = std::div(plane, to_.shape[2]);
      (*this)({batch, z, y});
    });
  }

  void operator()(const Line& line) const {
    const auto& [depths, heights, widths] = spans_;
    const int64_t offset = line.batch * to_.strides[0] + line.depth * to_.strides[2] + line.y * to_.strides[3];
    routines_->pool({.op = op_,
                     .image = line.input ? line.input->data : input_ + line.batch * from_.strides[0],
                     .channels = from_.shape[1],
                     .depth = depths[line.depth],
                     .height = line.input ? line.input->wrapped(heights[line.y]) : heights[line.y],
                     .widths = widths,
                     .output = line.output ? line.output : output_ + offset,
                     .output_step = to_.strides[4]});
  }

 private:
  const Routines* routines_;
  PoolOp op_;
  View from_;
  View to_;
  const float* input_;
  float* output_;
  std::array<std::vector<Span>, 3> spans_;
};

}  // namespace

Kernel compile(const Pooling& op, Memory& memory) { return Pool(op, memory); }
LineKernel compile_lines(const Pooling& op, Memory& memory) { return Pool(op, memory); }

}  // namespace tandem::cpu
