#include "backends/cpu/kernel.h"
#include "backends/cpu/spans.h"

namespace tandem::cpu {
namespace {

PoolOp pool_op(Pooling::Kind kind) {
  if (kind == Pooling::Kind::Max) return PoolOp::Max;
  return kind == Pooling::Kind::Average ? PoolOp::Average : PoolOp::AverageCountingPads;
}

}  // namespace

Kernel compile(const Pooling& op, Memory& memory) {
  const View from = as_volume(op.input);
  const View to = as_volume(op.output);
  const Slides slides = slides_of(op.window, op.input);
  Shape end_pads = op.window.pads_end;
  end_pads.insert(end_pads.begin(), slides.size() - end_pads.size(), 0);
  std::array<std::vector<Span>, 3> spans;
  for (size_t axis = 0; axis < 3; ++axis) spans[axis] = spans_of(slides[axis], from.strides[2 + axis], end_pads[axis]);

  return [=, kind = pool_op(op.kind), lines = to.permuted({0, 2, 3}), input = memory.floats(from),
          output = memory.floats(to), pool = memory.routines().pool] {
    const auto& [depths, heights, widths] = spans;
    const int64_t per_image = std::ssize(depths) * std::ssize(heights);
    parallel_for(lines.size(), from.size(), [&](int64_t line) {
      pool({kind, input + line / per_image * from.strides[0], from.shape[1], depths[line % per_image / heights.size()],
            heights[line % heights.size()], widths, output + offset_at(lines, 3, line), to.strides[4]});
    });
  };
}

}  // namespace tandem::cpu
