// The end-to-end tests hold import and export against ONNX Runtime. Here they are held against each other.

#include "formats/onnx/onnx.h"

#include <gtest/gtest.h>

#include "formats/model.h"
#include "graph/evaluator.h"
#include "support/errors.h"
#include "support/graph_builder.h"
#include "support/random_graph.h"
#include "support/temporary_folder.h"
#include "system/files.h"

namespace tandem::testing {
namespace {

double error_after_reading(const std::filesystem::path& path, const Graph& written) {
  const std::vector<Tensor> inputs = random_inputs(written);
  return relative_error(evaluate(load_model(path), inputs), evaluate(written, inputs));
}

TEST(OnnxRoundTrip, KeepsWhatARandomGraphComputesInEveryOpsetThatCanExpressIt) {
  const TemporaryFolder folder;
  const std::filesystem::path path = folder.path() / "model.onnx";
  int written = 0;
  for (unsigned seed = 0; seed < 420; ++seed) {
    const Graph graph = random_graph(seed);
    const int64_t opset = kOldestOpset + seed % (kNewestOpset - kOldestOpset + 1);
    SCOPED_TRACE(fmt::format("seed {}, opset {}\n{}", seed, opset, listing(graph)));
    try {
      export_onnx(graph, path, {.opset = opset});
    } catch (const Refusal& refusal) {
      ASSERT_NE(opset, kNewestOpset) << refusal.what();
      continue;
    }
    ASSERT_LE(error_after_reading(path, graph), 1e-6);
    ++written;
  }
  EXPECT_GT(written, 250);
}

TEST(OnnxRoundTrip, PutsLargeWeightsBesideTheModel) {
  GraphBuilder net;
  const Graph graph = net.finish({net.conv(net.conv(net.input({1, 16, 5, 5}), 16, 3), 16, 3)});
  const TemporaryFolder folder;
  export_onnx(graph, folder.path() / "model.onnx", {.largest_inline_bytes = 1000});
  EXPECT_EQ(std::filesystem::file_size(folder.path() / "model.onnx.data"), sizeof(float) * 2 * 16 * 16 * 3 * 3);
  EXPECT_EQ(error_after_reading(folder.path() / "model.onnx", graph), 0);
}

TEST(OnnxExport, LeavesTheOldDataIfTheModelCannotBeWritten) {
  GraphBuilder net;
  const Graph graph = net.finish({net.conv(net.input({1, 16, 5, 5}), 16, 3)});
  const TemporaryFolder folder;
  write_file(folder.path() / "model.onnx.data", {as_bytes("old")});
  std::filesystem::create_symlink("/dev/full", folder.path() / "model.onnx");
  EXPECT_THAT([&] { export_onnx(graph, folder.path() / "model.onnx", {.largest_inline_bytes = 1000}); },
              fails_with<InvalidInput>("No space left"));
  EXPECT_EQ(read_start(folder.path() / "model.onnx.data", 100), "old");
}

TEST(OnnxExport, DoesNotReplaceTheDataThatItWasReadFrom) {
  GraphBuilder net;
  const TemporaryFolder folder;
  const std::filesystem::path path = folder.path() / "model.onnx";
  export_onnx(net.finish({net.conv(net.input({1, 16, 5, 5}), 16, 3)}), path, {.largest_inline_bytes = 1000});
  std::filesystem::rename(path, folder.path() / "renamed.onnx");
  const Graph graph = load_model(folder.path() / "renamed.onnx");
  EXPECT_THAT([&] { export_onnx(graph, path, {.largest_inline_bytes = 1000}); },
              fails_with<InvalidInput>("would replace", "model.onnx.data"));
}

}  // namespace
}  // namespace tandem::testing
