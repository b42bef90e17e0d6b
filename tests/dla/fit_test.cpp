// The promises of `fit`, over random graphs and targets: the same function, no worse placed, and nothing left to do.

#include "dla/fitting/fit.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "dla/parser/parser.h"
#include "dla/placement.h"
#include "dla/rewrites/specimens.h"
#include "dla/work_shares.h"
#include "formats/onnx/onnx.h"
#include "graph/evaluator.h"
#include "graph/inference.h"
#include "graph/ops/movement.h"
#include "support/graph_builder.h"
#include "support/random_graph.h"
#include "support/trials.h"

namespace tandem::testing {
namespace {

dla::Terms terms_for(unsigned seed) {
  const auto targets = std::to_array<TargetOptions>({{},
                                                     {.jetpack = "5.1"},
                                                     {.board = "agx-xavier", .trt = "8.0"},
                                                     {.board = "agx-xavier", .trt = "8.2"},
                                                     {.board = "agx-xavier", .trt = "8.5"},
                                                     {.board = "xavier-nx", .trt = "7.1"},
                                                     {.board = "nano", .trt = "7.1"}});
  return {.target = dla::resolve_target(targets.at(seed % targets.size())),
          .keeps_io = seed % 5 == 0,
          .transposes_io = seed % 5 == 1,
          .splits = seed % 5 == 2,
          .fits_opset = fits_opset};
}

Graph as_read_from_a_file(const Graph& graph) {
  Graph read = reimported(graph);
  infer(read);
  return read;
}

/// The original's outputs, as the parts compute them.
std::vector<Tensor> run_parts(const Graph& original, const dla::Fitted& fitted, const std::vector<Tensor>& inputs) {
  std::map<std::string, Tensor> tensors;
  for (size_t index = 0; index < inputs.size(); ++index) {
    const std::string& name = original.inputs[index];
    tensors.emplace(name,
                    fitted.transposed.contains(name) ? transposed_tensor(inputs[index], {0, 3, 1, 2}) : inputs[index]);
  }
  for (const Graph& part : fitted.parts) {
    std::vector<Tensor> given;
    given.reserve(part.inputs.size());
    for (const std::string& name : part.inputs) given.push_back(tensors.at(name).reshaped(part.shape(name)));
    const std::vector<Tensor> results = evaluate(part, given);
    for (size_t index = 0; index < results.size(); ++index)
      tensors.insert_or_assign(part.outputs[index], results[index]);
  }
  std::vector<Tensor> outputs;
  outputs.reserve(original.outputs.size());
  for (const std::string& name : original.outputs) {
    const Tensor& result = tensors.at(name);
    outputs.push_back(fitted.transposed.contains(name) ? transposed_tensor(result, {0, 2, 3, 1})
                                                       : result.reshaped(original.shape(name)));
  }
  return outputs;
}

void expect_no_worse(const Graph& original, const Graph& body, const dla::Target& target) {
  const size_t objections = dla::parser_objections(original, target.trt).size();
  EXPECT_LE(dla::parser_objections(body, target.trt).size(), objections);
  if (objections > 0 || original.opsets.at("") > dla::newest_documented_opset(target.trt)) return;
  const dla::Placement before = dla::place(original, target, Precision::Fp16);
  const dla::Placement after = dla::place(body, target, Precision::Fp16);
  EXPECT_LE(after.gpu_layers, before.gpu_layers);
  EXPECT_GE(dla::work_shares(after).on_dla, dla::work_shares(before).on_dla - 1e-9);
}

void expect_promises_kept(const Graph& original, const dla::Terms& terms) {
  dla::Fitted fitted = dla::fit(original, terms);
  std::ranges::transform(fitted.parts, fitted.parts.begin(), as_read_from_a_file);
  const Graph& body = fitted.parts[fitted.body];
  SCOPED_TRACE(listing(original) + "became\n" + listing(body));

  const std::vector<Tensor> inputs = random_inputs(original);
  EXPECT_LE(relative_error(run_parts(original, fitted, inputs), evaluate(original, inputs), 1e-2), 1e-4);
  expect_no_worse(original, body, terms.target);
  const dla::Fitted again = dla::fit(body, terms);
  EXPECT_TRUE(again.edits.empty() && again.parts.size() == 1) << "and then\n" << listing(again.parts[again.body]);
  if (terms.splits) return;
  EXPECT_EQ(body.inputs, original.inputs);
  EXPECT_EQ(body.outputs, original.outputs);
  for (const std::string& name : terms.keeps_io ? original.outputs : std::vector<std::string>()) {
    EXPECT_EQ(body.shape(name), original.shape(name));
  }
}

void for_each_seed(const std::function<Graph(unsigned)>& make) {
  const char* wanted = std::getenv("TANDEM_SEEDS");
  const size_t seeds = wanted ? std::stoul(wanted) : trials(700);
  for (unsigned seed = 0; seed < seeds && !::testing::Test::HasFailure(); ++seed) {
    const dla::Terms terms = terms_for(seed);
    SCOPED_TRACE(fmt::format("seed {} on {}", seed, to_string(terms.target)));
    Graph graph = make(seed);
    // The oldest opset that has it, so that not every model starts out too new for the parser.
    for (const int64_t opset : {24, 21, 20, 17, 13, 11}) {
      if (std::ranges::all_of(graph.nodes, [&](const Node& node) { return fits_opset(graph, node, opset); }))
        graph.opsets[""] = opset;
      if (seed % 3 == 0 && opset == 17) break;
    }
    EXPECT_NO_THROW(expect_promises_kept(as_read_from_a_file(graph), terms)) << listing(graph);
  }
}

TEST(Fit, KeepsItsPromisesForSingleLayers) { for_each_seed(specimen); }

TEST(Fit, KeepsItsPromisesForRandomGraphs) {
  for_each_seed([](unsigned seed) {
    Graph graph = random_graph(seed);
    graph.opsets[""] = kNewestOpset;
    return graph;
  });
}

}  // namespace
}  // namespace tandem::testing
