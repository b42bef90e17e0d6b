#include "dla/partition.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace tandem::dla {
namespace {

constexpr unsigned kRandomGraphs = 300;
constexpr int kOnGpu = -1;

std::vector<Vertex> random_vertices(unsigned seed, size_t count, int64_t batch_sizes) {
  std::mt19937 random(seed);
  std::vector<Vertex> vertices(count);
  for (size_t index = 0; index < count; ++index) {
    vertices[index].on_dla = random() % 3 != 0;
    vertices[index].batch = 1 + static_cast<int64_t>(random() % batch_sizes);
    for (size_t edges = index == 0 ? 0 : random() % 4; edges > 0; --edges) {
      vertices[index].producers.push_back(random() % index);
    }
  }
  return vertices;
}

/// For each vertex, its subgraph.
std::vector<int> labels_of(const std::vector<Subgraph>& subgraphs, size_t count) {
  std::vector<int> labels(count, kOnGpu);
  for (int label = 0; label < std::ssize(subgraphs); ++label) {
    for (const size_t member : subgraphs[label]) EXPECT_EQ(std::exchange(labels[member], label), kOnGpu);
  }
  return labels;
}

/// Plays the run: the GPU does all that it can, then the next subgraph must find its inputs ready.
bool runs_in_order(const std::vector<Vertex>& vertices, const std::vector<int>& labels) {
  std::vector<bool> done(vertices.size());
  const auto run = [&](int label) {
    for (size_t index = 0; index < vertices.size(); ++index) {
      if (labels[index] != label) continue;
      done[index] = std::ranges::all_of(vertices[index].producers, [&](size_t producer) { return done[producer]; });
    }
  };
  for (int label = 0; label <= std::ranges::max(labels); ++label) {
    run(kOnGpu);
    run(label);
  }
  run(kOnGpu);
  return std::ranges::find(done, false) == done.end();
}

/// Tries every way to put the DLA's vertices into `count` subgraphs.
bool can_run_as(const std::vector<Vertex>& vertices, int count) {
  std::vector<int> labels(vertices.size());
  std::ranges::transform(vertices, labels.begin(), [](const Vertex& vertex) { return vertex.on_dla ? 0 : kOnGpu; });
  const auto advance = [&] {
    for (int& label : labels) {
      if (label == kOnGpu) continue;
      if (++label < count) return true;
      label = 0;
    }
    return false;
  };
  while (!runs_in_order(vertices, labels)) {
    if (!advance()) return false;
  }
  return true;
}

using Partition = ::testing::TestWithParam<decltype(&partition_early)>;

INSTANTIATE_TEST_SUITE_P(Either, Partition, ::testing::Values(partition_early, partition_late),
                         [](const auto& way) { return way.param == partition_early ? "Early" : "Late"; });

TEST_P(Partition, CoversTheDlaWithSubgraphsOfOneBatchSize) {
  for (unsigned seed = 0; seed < kRandomGraphs; ++seed) {
    const std::vector<Vertex> vertices = random_vertices(seed, 40, 2);
    const std::vector<Subgraph> subgraphs = GetParam()(vertices);
    const std::vector<int> labels = labels_of(subgraphs, vertices.size());
    for (size_t index = 0; index < vertices.size(); ++index) {
      ASSERT_EQ(labels[index] != kOnGpu, vertices[index].on_dla) << "seed " << seed;
      if (labels[index] == kOnGpu) continue;
      ASSERT_EQ(vertices[index].batch, vertices[subgraphs[labels[index]].front()].batch) << "seed " << seed;
    }
  }
}

TEST_P(Partition, LetsEachSubgraphRunAsOneStep) {
  for (unsigned seed = 0; seed < kRandomGraphs; ++seed) {
    const std::vector<Vertex> vertices = random_vertices(seed, 40, 1 + seed % 3);
    std::vector<Subgraph> subgraphs = GetParam()(vertices);
    ASSERT_TRUE(runs_in_order(vertices, labels_of(subgraphs, vertices.size()))) << "seed " << seed;
    drop_smallest(subgraphs, 2);
    ASSERT_LE(subgraphs.size(), 2);
    ASSERT_TRUE(runs_in_order(vertices, labels_of(subgraphs, vertices.size()))) << "seed " << seed;
  }
}

TEST_P(Partition, MakesTheFewestSubgraphs) {
  for (unsigned seed = 0; seed < kRandomGraphs; ++seed) {
    const std::vector<Vertex> vertices = random_vertices(seed, 10, 1);
    const auto count = static_cast<int>(GetParam()(vertices).size());
    ASSERT_FALSE(count > 1 && can_run_as(vertices, count - 1)) << "seed " << seed;
  }
}

TEST_P(Partition, TakesALongChain) {
  std::vector<Vertex> chain(200'000);
  for (size_t index = 1; index < chain.size(); ++index) chain[index] = {{index - 1}, index % 2 == 1};
  EXPECT_EQ(GetParam()(chain).size(), 100'000);
}

TEST(SideBranch, JoinsTheFirstOrTheLastSubgraph) {
  const std::vector<Vertex> vertices = {{{}, true}, {{0}, true}, {{0}, false}, {{1, 2}, true}};
  EXPECT_EQ(partition_early(vertices), (std::vector<Subgraph>{{0, 1}, {3}}));
  EXPECT_EQ(partition_late(vertices), (std::vector<Subgraph>{{0}, {1, 3}}));
}

// Vertex 3 could have run with 0, so it lies before the refused 2, which waits for the GPU's 1.
TEST(SplitAt, LeavesThePiecesApart) {
  const std::vector<Vertex> vertices = {{{}, true}, {{0}, false}, {{1}, true}, {{0}, true}, {{2, 3}, true}};
  EXPECT_EQ(split_at({{0}, {2, 3, 4}}, vertices, [](size_t vertex) { return vertex == 2; }),
            (std::vector<Subgraph>{{0}, {3}, {4}}));
}

}  // namespace
}  // namespace tandem::dla
