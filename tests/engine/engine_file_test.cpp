#include "engine/engine_file.h"

#include "engine/builder.h"
#include "support/errors.h"
#include "support/graph_builder.h"
#include "support/temporary_folder.h"

namespace tandem::testing {
namespace {

constexpr int64_t kHuge = std::numeric_limits<int64_t>::max();

/// The file's checksum is right, so only the checks of its content stand in the way.
void expect_refusal(const std::function<void(Engine&)>& spoil, const std::string& cause) {
  GraphBuilder net;
  std::vector<std::string> notes;
  const Graph graph = net.finish(net.op_with_outputs(2, "Split", {net.input({4, 2})}));
  Engine engine = build_engine(graph, "model", {}, {}, notes);
  spoil(engine);
  const TemporaryFolder folder;
  save_engine(engine, folder.path() / "engine");
  EXPECT_THAT([&] { load_engine(folder.path() / "engine"); }, fails_with<InvalidInput>("damaged", cause));
}

TEST(EngineFile, RefusesShapesThatOverflow) {
  expect_refusal([](Engine& engine) { engine.graph.values.at(engine.graph.inputs[0]).shape = {kHuge, 2}; }, "2^48");
  expect_refusal([](Engine& engine) { engine.info.ranges[0].max = {kHuge, 2}; }, "2^48");
}

TEST(EngineFile, RefusesARangeOutOfOrder) {
  expect_refusal([](Engine& engine) { engine.info.ranges[0].opt = {kDynamic, 2}; }, "a range is impossible");
  expect_refusal([](Engine& engine) { engine.info.ranges[0].max = {3, 2}; }, "a range is impossible");
}

TEST(EngineFile, RefusesAnImpossibleBatch) {
  for (const int64_t batch : {int64_t{0}, -kHuge, kHuge})
    expect_refusal([&](Engine& engine) { engine.info.max_sequential_batch = batch; }, "its batch is impossible");
}

}  // namespace
}  // namespace tandem::testing
