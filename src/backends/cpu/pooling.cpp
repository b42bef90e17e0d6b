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
      : routines_(&memory.routines().for_channels(op.input.shape[1])),
        op_(pool_op(op.kind)),
        slides_(slides_of(op.window, op.input)),
        from_(as_volume(op.input)),
        to_(as_volume(op.output)),
        input_(memory.floats(from_)),
        output_(memory.floats(to_)) {
    Shape end_pads = op.window.pads_end;
    end_pads.insert(end_pads.begin(), slides_.size() - end_pads.size(), 0);
    for (size_t axis = 0; axis < 3; ++axis)
      spans_[axis] = spans_of(slides_[axis], from_.strides[2 + axis], end_pads[axis]);
  }

  void operator()() const {
    parallel_lines(to_.shape[0], slides_, from_.size(),
                   [&](const Line& line, int64_t first, int64_t end) { pool(line, first, end); });
  }

  void operator()(const Line& line) const { pool(line, 0, slides_[2].outputs); }

 private:
  void pool(const Line& line, int64_t first, int64_t end) const {
    const auto& [depths, heights, widths] = spans_;
    const int64_t offset = line.batch * to_.strides[0] + line.depth * to_.strides[2] + line.y * to_.strides[3];
    routines_->pool({.op = op_,
                     .image = line.input ? line.input->data : input_ + line.batch * from_.strides[0],
                     .channels = from_.shape[1],
                     .depth = depths[line.depth],
                     .height = line.input ? line.input->wrapped(heights[line.y]) : heights[line.y],
                     .widths = std::span(widths).subspan(first, end - first),
                     .output = (line.output ? line.output : output_ + offset) + first * to_.strides[4],
                     .output_step = to_.strides[4]});
  }

  const Routines* routines_;
  PoolOp op_;
  Slides slides_;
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
