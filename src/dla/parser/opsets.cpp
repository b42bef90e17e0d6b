#include "dla/parser/limit.h"
#include "dla/parser/sources.h"
#include "graph/lifted_inputs.h"

namespace tandem::dla::parser {
namespace {

/// Whether the file has the node's second input as an input, which it is from this opset on.
bool has_moved(const Reading& r, int64_t opset) {
  // Some exporters keep writing the attribute.
  return r.model.opset >= opset && r.node.has_input(1) && !is_lifted_input(r.node, 1);
}

Fault moved(const Reading& r, std::string_view name, std::string_view consequence) {
  return {std::string(name), fmt::format("'{}' is an input in opset {}", name, r.model.opset),
          fmt::format("reads only the attribute{}", consequence)};
}

Finding squeeze_axes(const Reading& r) {
  if (!r.node.has_input(1)) return Fault{"axes", "'axes' is left out", "needs it"};
  return has_moved(r, 13) ? moved(r, "axes", " of opset 12") : Finding();
}

Finding reshape_allowzero(const Reading& r) {
  if (r.model.opset < 14 || r.node.has("allowzero")) return {};
  return Fault{"allowzero", fmt::format("'allowzero' is left out in opset {}", r.model.opset),
               "needs it from opset 14"};
}

Finding reduction_axes(const Reading& r) {
  const bool is_sum = r.node.op == "ReduceSum";
  if (!has_moved(r, is_sum ? 13 : 18) || (is_sum && r.trt >= Version{8, 0})) return {};
  if (r.value(1).constant && (r.value(1).constant->size() == 0 || r.rank() == r.value(1).constant->size())) return {};
  Fault fault = moved(r, "axes", ", so it reduces over every axis");
  if (is_sum) fault.before = Version{8, 0};
  return fault;
}

Finding split_lengths(const Reading& r) {
  const std::vector<int64_t> lengths = r.list(1);
  if (!has_moved(r, 13) || (!lengths.empty() && std::ranges::min(lengths) == std::ranges::max(lengths))) return {};
  return moved(r, "split", ", so it splits evenly");
}

Finding softmax_axis(const Reading& r) {
  if (r.model.opset < 13 || !r.rank()) return {};
  const auto last = static_cast<int64_t>(*r.rank()) - 1;
  const int64_t parsed = r.number("axis", 1);
  if (parsed == -1 || parsed == last) return {};
  return Fault{"axis", fmt::format("'axis' is {} in opset {}", r.number("axis", -1), r.model.opset),
               fmt::format("normalizes over all axes from {} on, as in opset 12", parsed)};
}

Finding grid_sample_mode(const Reading& r) {
  const std::string mode = r.text("mode", "nearest");
  if (r.model.opset < 20 || mode == "nearest") return {};
  return Fault{"mode", fmt::format("'mode' is '{}' in opset {}", mode, r.model.opset),
               fmt::format("knows it only as 'bi{}', so it samples the nearest element", mode)};
}

}  // namespace

std::vector<Limit> opset_limits() {
  return {
      {.id = "parser-squeeze-axes",
       .ops = {"Squeeze", "Unsqueeze"},
       .requirement = "A Squeeze or Unsqueeze has `axes` as an attribute, as it does before opset 13.",
       .scope = {.before = Version{8, 0}},
       .sources = {kParser71},
       .check = squeeze_axes},
      {.id = "parser-reshape-allowzero",
       .ops = {"Reshape"},
       .requirement = "From opset 14, a Reshape spells out `allowzero`.",
       .scope = {.since = Version{8, 0}, .before = Version{8, 4, 2}},
       .sources = {kParser80, kParser84, kChangelog},
       .check = reshape_allowzero},
      {.id = "parser-reduce-axes",
       .ops = kReductions,
       .requirement = "A reduction over some axes has `axes` as an attribute, as it does before opset 18. ReduceSum "
                      "lost it with opset 13, and may have the input from 8.0.",
       .scope = {.before = Version{10, 0}},
       .sources = {kHelpers71, kParser86},
       .is_fatal = false,
       .check = reduction_axes},
      {.id = "parser-split-lengths",
       .ops = {"Split"},
       .requirement = "An uneven Split has `split` as an attribute, as it does before opset 13.",
       .scope = {.before = Version{8, 0}},
       .sources = {kParser71},
       .is_fatal = false,
       .check = split_lengths},
      {.id = "parser-softmax-axis",
       .ops = {"LogSoftmax", "Softmax"},
       .requirement = "From opset 13, a Softmax or LogSoftmax names the last axis.",
       .scope = {.before = Version{8, 0}},
       .sources = {kParser71},
       .is_fatal = false,
       .check = softmax_axis},
      {.id = "parser-grid-sample-mode",
       .ops = {"GridSample"},
       .requirement = "A GridSample's mode is not `linear` or `cubic`, as opset 20 spells them.",
       .sources = {kParser85, kParser101},
       .is_fatal = false,
       .check = grid_sample_mode},
  };
}

}  // namespace tandem::dla::parser
