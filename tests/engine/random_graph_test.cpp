// Passes, planner and kernels together must compute what the reference evaluator does.

#include <gtest/gtest.h>

#include "backends/cpu/cpu_backend.h"
#include "engine/flexible_cpu.h"
#include "engine/on_cuda.h"
#include "engine/running.h"
#include "graph/evaluator.h"
#include "support/graph_builder.h"
#include "support/random_graph.h"
#include "support/trials.h"

namespace tandem::testing {
namespace {

void expect_agreement(const Backend& backend, unsigned graphs, const BuildOptions& options, double tolerance,
                      int64_t zoom = 1) {
  for (unsigned seed = 0; seed < trials(graphs); ++seed) {
    const Graph graph = random_graph(seed, zoom);
    SCOPED_TRACE(fmt::format("seed {}\n{}", seed, listing(graph)));
    const std::vector<Tensor> inputs = random_inputs(graph, seed);
    std::vector<Tensor> outputs;
    ASSERT_NO_THROW(outputs = run_on(backend, graph, inputs, options));
    // A result may cancel to nearly nothing.
    EXPECT_LE(relative_error(outputs, evaluate(graph, inputs), /*least_magnitude=*/1), tolerance);
  }
}

TEST(RandomGraphs, AgreeOnTheCpu) { expect_agreement(*cpu::make_backend(), 1500, {}, 2e-5); }

TEST(RandomGraphs, AgreeWithAGpusAbilities) { expect_agreement(*make_flexible_cpu(), 500, {}, 2e-5); }

TEST(RandomGraphs, AgreeOnTheEmulatedDla) {
  expect_agreement(*cpu::make_backend(), 300, {.dla_core = 0, .allow_gpu_fallback = true}, 1e-2);
}

TEST(RandomGraphs, AgreeOnLargeTensors) {
  constexpr int64_t kZoom = 30;
  expect_agreement(*cpu::make_backend(), 300, {}, 5e-5, kZoom);
  expect_agreement(*cpu::make_backend(), 300, {.dla_core = 0, .allow_gpu_fallback = true}, 1e-2, kZoom);
}

using RandomGraphsOnCuda = OnCuda;

TEST_F(RandomGraphsOnCuda, AgreeInFp32) { expect_agreement(*backend, 400, {}, 1e-4); }
TEST_F(RandomGraphsOnCuda, AgreeInFp16) { expect_agreement(*backend, 400, {.fp16 = true}, 2e-2); }

}  // namespace
}  // namespace tandem::testing
