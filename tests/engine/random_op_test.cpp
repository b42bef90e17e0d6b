// Each op by itself must compute what the reference evaluator does, in any layout and type.

#include "engine/random_op.h"

#include <gtest/gtest.h>

#include "backends/cpu/cpu_backend.h"
#include "engine/on_cuda.h"
#include "engine/planner/planner.h"
#include "engine/running.h"
#include "graph/evaluator.h"
#include "support/errors.h"
#include "support/graph_builder.h"
#include "support/trials.h"

namespace tandem::testing {
namespace {

using Generator = RandomOp (*)(unsigned seed);

void expect_agreement(const Backend& backend, Generator generate, unsigned graphs, Precision precision) {
  for (unsigned seed = 0; seed < trials(graphs); ++seed) {
    const auto [graph, runs] = generate(seed);
    SCOPED_TRACE(fmt::format("seed {}, {}", seed, graph.nodes.back().op));
    const Specialization model = prepared(graph, {.fp16 = precision == Precision::Fp16});
    Context context(model, precision, backend);
    // The second run finds what the first one left in the kernels' own memory.
    for (const std::vector<Tensor>& inputs : runs) {
      context.run_on(inputs);
      const std::vector<Tensor> actual = without_padding(context.outputs(), model.bounded_outputs);
      const std::vector<Tensor> expected = evaluate(graph, inputs);
      ASSERT_EQ(actual.size(), expected.size());
      for (size_t i = 0; i < expected.size(); ++i) {
        const double tolerance = precision == Precision::Fp16 ? 2e-3 : 1e-5;
        EXPECT_LE(relative_error({actual[i]}, {expected[i]}, /*least_magnitude=*/1),
                  is_floating(expected[i].type()) ? tolerance : 0)
            << "output " << i;
      }
    }
  }
}

void expect_to_outlive_a_bad_index(const Backend& backend) {
  GraphBuilder net;
  const std::string x = net.input({3}, DataType::Int64);
  const std::string places = net.input({2}, DataType::Int64);
  const Graph graph =
      net.finish({net.op("ScatterElements", {x, places, net.op("Gather", {x, places})}, {{"reduction", "add"}})});
  Context context(prepared(graph), Precision::Fp32, backend);
  const auto run = [&](const Ints& indices) {
    context.run_on(std::array{Tensor::list({1, 20, 300}), Tensor::list(indices)});
  };
  EXPECT_THAT(([&] { run({1, 3}); }),
              fails_with<InvalidInput>("'Gather_0'", "the index 3 is out of range for an axis of 3"));
  run({0, -1});
  EXPECT_EQ(context.outputs()[0].to_ints(), (Ints{2, 20, 600}));
}

TEST(RandomOps, SelectionsAgreeOnTheCpu) {
  expect_agreement(*cpu::make_backend(), random_selection, 1000, Precision::Fp32);
}

TEST(RandomOps, ArithmeticAgreesOnTheCpu) {
  expect_agreement(*cpu::make_backend(), random_arithmetic, 1000, Precision::Fp32);
}

TEST(RandomOps, NeedNoHostCall) {
  for (const Generator generate : {random_selection, random_arithmetic}) {
    for (unsigned seed = 0; seed < trials(300); ++seed) {
      const Graph graph = generate(seed).graph;
      const Specialization model = prepared(graph);
      // A selection that can have no rows has only its count to give.
      if (element_count(model.graph.shape(model.graph.outputs[0])) == 0) continue;
      for (const Step& step : make_plan(model.graph, model.layers, {}).steps)
        EXPECT_FALSE(std::holds_alternative<HostCall>(step.operation))
            << "seed " << seed << ", " << graph.nodes.back().op;
    }
  }
}

TEST(RandomOps, BadIndexFailsOnlyItsOwnRun) { expect_to_outlive_a_bad_index(*cpu::make_backend()); }

using RandomOpsOnCuda = OnCuda;

TEST_F(RandomOpsOnCuda, SelectionsAgreeInFp32) { expect_agreement(*backend, random_selection, 400, Precision::Fp32); }
TEST_F(RandomOpsOnCuda, SelectionsAgreeInFp16) { expect_agreement(*backend, random_selection, 400, Precision::Fp16); }
TEST_F(RandomOpsOnCuda, ArithmeticAgreesInFp32) { expect_agreement(*backend, random_arithmetic, 400, Precision::Fp32); }
TEST_F(RandomOpsOnCuda, ArithmeticAgreesInFp16) { expect_agreement(*backend, random_arithmetic, 400, Precision::Fp16); }
TEST_F(RandomOpsOnCuda, BadIndexFailsOnlyItsOwnRun) { expect_to_outlive_a_bad_index(*backend); }

}  // namespace
}  // namespace tandem::testing
