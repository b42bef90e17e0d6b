// Writes the manual's table of ops from what becomes of a specimen of each, and checks the page against it.

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "dla/fitting/fit.h"
#include "dla/parser/parser.h"
#include "dla/placement.h"
#include "engine/op_specimens.h"
#include "engine/planner/planner.h"
#include "engine/running.h"
#include "formats/onnx/onnx.h"
#include "graph/defined_ops.h"
#include "graph/inference.h"
#include "graph/ops/detection.h"
#include "support/manual.h"

namespace tandem::testing {
namespace {

enum class OnDla : uint8_t { Yes, AfterFix, Approximated, InInt8, No, Folded };
constexpr std::array kOnDlaWords{"yes", "after `fix`", "`fix --approximate`", "in INT8", "no", "folded"};

enum class Runner : uint8_t { Kernels, Host, Folded };
constexpr std::array kRunnerWords{"kernels", "the host", "folded"};

/// As a file of the oldest opset from 13 on that has the op. Empty for an op of tandem's own.
std::optional<Graph> specimen_file(const std::string& op) {
  Graph graph = specimen_of(op);
  if (find_op({.op = op}) == nullptr) {
    graph.opsets = {{"", 13}};
    return graph;
  }
  for (int64_t opset = 13; opset <= kNewestOpset; ++opset) {
    graph.opsets = {{"", opset}};
    if (std::ranges::all_of(graph.nodes, [&](const Node& node) { return fits_opset(graph, node, opset); }))
      return graph;
  }
  return std::nullopt;
}

bool is_wholly_on_dla(const Graph& graph, const dla::Target& target, Precision precision = Precision::Fp16) {
  return std::ranges::none_of(dla::parser_objections(graph, target.trt), &dla::Objection::is_fatal) &&
         dla::place(graph, target, precision).gpu_layers == 0;
}

OnDla fate_on(const std::string& board, const Graph& graph) {
  if (graph.constant(graph.outputs[0])) return OnDla::Folded;
  const dla::Target target = dla::resolve_target({.board = board});
  if (is_wholly_on_dla(graph, target)) return OnDla::Yes;
  for (const bool approximates : {false, true}) {
    const dla::Fitted fitted =
        dla::fit(graph, {.target = target, .approximates = approximates, .fits_opset = fits_opset});
    if (is_wholly_on_dla(with_shapes(fitted.parts[fitted.body], {}), target))
      return approximates ? OnDla::Approximated : OnDla::AfterFix;
  }
  return is_wholly_on_dla(graph, target, Precision::Int8) ? OnDla::InInt8 : OnDla::No;
}

Runner runner_of(const Graph& graph) {
  if (graph.constant(graph.outputs[0])) return Runner::Folded;
  const Specialization model = prepared(graph);
  const auto calls_host = [](const Step& step) { return std::holds_alternative<HostCall>(step.operation); };
  return std::ranges::any_of(make_plan(model.graph, model.layers, {}).steps, calls_host) ? Runner::Host
                                                                                         : Runner::Kernels;
}

std::set<std::string> runnable_ops() {
  std::set<std::string> names{"NonMaxSuppression"};
  for (const std::string_view name : defined_ops()) names.emplace(name);
  for (const OpDefinition& plugin : detection_plugin_ops()) names.emplace(plugin.name);
  return names;
}

TEST(OpTable, IsCurrentInTheManual) {
  std::map<std::tuple<OnDla, OnDla, Runner>, std::vector<std::string>> rows;
  for (const std::string& op : runnable_ops()) {
    concerning(op, [&] {
      if (const std::optional<Graph> graph = specimen_file(op))
        rows[{fate_on("agx-orin", *graph), fate_on("agx-xavier", *graph), runner_of(*graph)}].push_back(op);
    });
  }

  std::string table = "\n| Ops | Orin's DLA | Xavier's DLA | `exec` |\n|---|---|---|---|\n";
  for (const auto& [fates, ops] : rows) {
    const auto [orin, xavier, runner] = fates;
    table += fmt::format("| {} | {} | {} | {} |\n", fmt::join(ops, ", "), kOnDlaWords.at(fmt::underlying(orin)),
                         kOnDlaWords.at(fmt::underlying(xavier)), kRunnerWords.at(fmt::underlying(runner)));
  }
  expect_current("models.md", "<!-- This table is generated from the ops. -->\n", table + '\n');
}

}  // namespace
}  // namespace tandem::testing
