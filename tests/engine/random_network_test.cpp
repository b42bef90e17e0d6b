// What a GPU alone is asked to do: int8, and tensors that are written straight into their concatenations.

#include "support/random_network.h"

#include <gtest/gtest.h>

#include "backends/cpu/cpu_backend.h"
#include "backends/cuda/loader.h"
#include "engine/flexible_cpu.h"
#include "engine/running.h"
#include "graph/evaluator.h"
#include "support/graph_builder.h"
#include "support/random_graph.h"
#include "support/trials.h"

namespace tandem::testing {
namespace {

struct Seeds {
  unsigned first;
  unsigned count;
  int64_t zoom = 1;
};

void expect_agreement(const Backend& backend, Seeds seeds, Int8Form form, const BuildOptions& options) {
  for (unsigned seed = seeds.first; seed < seeds.first + seeds.count; ++seed) {
    const Graph graph = random_network(seed, form, seeds.zoom);
    SCOPED_TRACE(fmt::format("seed {}\n{}", seed, listing(graph)));
    std::vector<Tensor> inputs = random_inputs(graph, seed);
    // The evaluator would take seconds. The CPU's plans use none of a GPU's abilities, and are tested against it.
    const std::vector<Tensor> expected = run_on(*cpu::make_backend(), graph, inputs, options);
    std::vector<Tensor> outputs;
    ASSERT_NO_THROW(outputs = run_on(backend, graph, inputs, options));
    // Rounding to a half can move a value to the next step of INT8, and each layer behind it multiplies that.
    const double in_halves = form == Int8Form::None ? 1e-2 : 0.2;
    EXPECT_LE(relative_error(outputs, expected), options.fp16 ? in_halves : 0);
  }
}

void expect_agreement_in_every_form(const Backend& backend, Seeds seeds) {
  expect_agreement(backend, seeds, Int8Form::None, {.fp16 = true});
  expect_agreement(backend, seeds, Int8Form::QdqNodes, {});
  expect_agreement(backend, seeds, Int8Form::QdqNodes, {.fp16 = true});
  expect_agreement(backend, seeds, Int8Form::Scales, {.int8 = true});
  expect_agreement(backend, seeds, Int8Form::Scales, {.fp16 = true, .int8 = true});
  expect_agreement(backend, seeds, Int8Form::Scales, {.int8 = true, .dla_core = 0, .allow_gpu_fallback = true});
}

TEST(RandomNetworks, AgreeWithAGpusAbilities) {
  expect_agreement_in_every_form(*make_flexible_cpu(), {0, trials(120)});
}

TEST(RandomNetworks, AreComputedExactlyInInt8) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    const Graph graph = random_network(seed, Int8Form::QdqNodes);
    const std::vector<Tensor> inputs = random_inputs(graph, seed);
    EXPECT_EQ(relative_error(run_on(*make_flexible_cpu(), graph, inputs), evaluate(graph, inputs)), 0) << seed;
  }
}

/// Each kind of kernel is forced in turn.
class CudaKernels : public ::testing::TestWithParam<const char*> {
 protected:
  void SetUp() override { setenv(kFilter, GetParam(), 1); }
  void TearDown() override { unsetenv(kFilter); }

 private:
  static constexpr const char* kFilter = "TANDEM_CUDA_KERNELS";
};

TEST_P(CudaKernels, AgreeOnRandomNetworks) {
  std::unique_ptr<Backend> backend;
  try {
    backend = cuda::load_backend();
  } catch (const Refusal& obstacle) {
    GTEST_SKIP() << obstacle.what();
  }
  const auto first = static_cast<unsigned>(std::hash<std::string_view>()(GetParam()) % 1000 * 10);
  expect_agreement_in_every_form(*backend, {first, 6});
  // With more tiles than the device has processors.
  expect_agreement_in_every_form(*backend, {.first = first + 6, .count = 3, .zoom = 13});
}

INSTANTIATE_TEST_SUITE_P(Each, CudaKernels,
                         ::testing::Values("warp 128x128, 1 ", "warp 128x64, 1 ", "warp 64x64, 1 ", "warp 64x32, 1 ",
                                           "warpgroup 256x128, 1 ", "warpgroup 128x128, 1 ", "warpgroup 128x64, 1 ",
                                           "warpgroup 64x128, 1 ", "warpgroup 64x64, 1 ", "2 splits", "4 splits",
                                           "8 splits", "keeping, once", "patches 1x4", "patches 4x2",
                                           "keeping, persistent", "streaming, persistent", "streaming, once", "pixels",
                                           "cuDNN", "cuBLASLt", "direct"));

}  // namespace
}  // namespace tandem::testing
