#include "graph/folding_work.h"

#include <algorithm>
#include <cmath>

#include "graph/host_memory.h"
#include "graph/ops/window.h"
#include "graph/work.h"

namespace tandem {
namespace {

double interpolation_width(const Node& node, const std::string& default_mode) {
  const std::string mode = node.get_string("mode", default_mode);
  if (mode == "nearest") return 1;
  return mode == "cubic" ? 4 : 2;
}

double resize_taps_of(const Call& call, const Shape& result) {
  const double width = interpolation_width(call.node, "nearest");
  const bool widens = width > 1 && call.node.get_flag("antialias");
  double taps = 1;
  for (size_t axis = 0; axis < result.size(); ++axis) {
    const double shrinking = static_cast<double>(call.shape(0)[axis]) / static_cast<double>(result[axis]);
    if (axis >= 2 || shrinking != 1) taps *= width * (widens ? std::max(shrinking, 1.0) : 1);
  }
  return taps;
}

}  // namespace

double folding_work(const Graph& graph, const Call& call, const Shape& result) {
  const Node& node = call.node;
  const double elements = nominal_count(result);
  if (elements == 0) return 0;
  if (node.is("MaxPool") || node.is("AveragePool")) return elements * nominal_count(window_of(call).kernel);
  if (node.is("LRN")) return elements * static_cast<double>(std::min(node.get_int("size", 1), result[1]));
  if (node.is("Resize")) return elements * resize_taps_of(call, result);
  if (node.is("GridSample")) return elements * std::pow(interpolation_width(node, "linear"), result.size() - 2);
  return multiply_accumulates(graph, node);
}

bool has_room_to_fold(size_t bytes) {
  // Asking the kernel costs more than folding this much, and later nodes need their shapes and axes folded.
  constexpr size_t kSmallBytes = 16 << 10;
  // An op may need copies, some of them in doubles, and the rest of the command needs some room too.
  return bytes <= kSmallBytes || 4 * bytes + limits::kFoldedTensorBytes <= free_host_memory();
}

}  // namespace tandem
