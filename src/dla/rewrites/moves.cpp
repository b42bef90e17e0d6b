// Chains of nodes that only move elements: channel shuffles, splits, "focus" slices, pixel shuffles, unfolding.
// They have endless spellings, so none is matched. The chain is run on the positions of its input's elements instead,
// which shows where each one goes, and a filter is read off that.

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <ranges>
#include <set>

#include "dla/rewrites/families.h"
#include "dla/rewrites/filter.h"
#include "graph/evaluator.h"
#include "graph/ops/window.h"

namespace tandem::dla {
namespace {

const std::vector<std::string_view> kMovers{"Concat",  "DepthToSpace", "Expand",    "Flatten",      "Gather",
                                            "Pad",     "Reshape",      "Slice",     "SpaceToDepth", "Split",
                                            "Squeeze", "Tile",         "Transpose", "Unsqueeze"};
constexpr size_t kLongestChain = 512;
constexpr int64_t kMostTracedElements = 1 << 24;

/// Whether the node's inputs are data that it moves, zeros, or constant parameters.
bool only_moves(const Graph& graph, const Node& node) {
  if (!node.domain.empty() || std::ranges::count(kMovers, node.op) == 0) return false;
  for (size_t input = 0; input < node.inputs.size(); ++input) {
    if (!node.has_input(input)) continue;
    const Tensor* constant = graph.constant(node.inputs[input]);
    if (constant == nullptr && input > 0 && !node.is("Concat")) return false;
    if (constant != nullptr && is_floating(constant->type()) &&
        *constant != Tensor(constant->type(), constant->shape())) {
      return false;
    }
  }
  return element_count(graph.shape(node.outputs[0])) <= kMostTracedElements;
}

/// The nodes between one image and the patch's results, from the last to the first.
struct Chain {
  std::string source;
  std::vector<const Node*> nodes;
};

/// Walks back from the node, always at the latest value that is still open. Wherever only one is, a chain begins.
std::vector<Chain> chains_into(const Patch& p) {
  const auto is_later = [&](const std::string& a, const std::string& b) {
    return p.uses.producer(a) == p.uses.producer(b) ? a < b : p.uses.producer(a) > p.uses.producer(b);
  };
  std::set<std::string, decltype(is_later)> open(is_later);
  std::vector<const Node*> nodes;
  std::vector<Chain> chains;
  bool has_fault = false;
  for (const Node* node = &p.node; node && nodes.size() < kLongestChain && only_moves(p.graph, *node);
       node = p.producer(*open.begin())) {
    nodes.push_back(node);
    // A shuffle of four axes that a rewrite has made is taken, but a convolution may be faster.
    has_fault |= p.is_refused(*node) || (node->is("Reshape") && !node->rewrite.empty());
    for (const std::string& name : node->outputs) open.erase(name);
    for (const std::string& name : node->reads()) {
      if (!p.graph.constant(name)) open.insert(name);
    }
    if (open.empty()) break;
    const Shape& shape = p.shape(*open.begin());
    if (has_fault && open.size() == 1 && shape.size() == 4 && shape[0] == p.result_shape()[0] &&
        element_count(shape) <= kMostTracedElements) {
      chains.push_back({*open.begin(), nodes});
    }
  }
  return chains;
}

/// For each result, the positions in the source that its elements come from, counted from 1. A zero stays a zero.
std::vector<Tensor> trace(const Patch& p, const Chain& chain) {
  const Tensor positions(DataType::Int32, p.shape(chain.source));
  std::iota(positions.elements<int32_t>().begin(), positions.elements<int32_t>().end(), 1);
  Graph traced;
  traced.values[chain.source] = Value::of(positions);
  std::vector<Tensor> results;
  for (const Node* node : chain.nodes | std::views::reverse) {
    for (const std::string& name : node->reads()) {
      const Tensor* constant = p.graph.constant(name);
      if (constant)
        traced.values[name] = Value::of(is_floating(constant->type()) ? constant->cast(DataType::Int32) : *constant);
    }
    results = evaluate(Call(traced, *node));
    for (size_t index = 0; index < results.size(); ++index)
      traced.values[node->outputs[index]] = Value::of(results[index]);
  }
  return results;
}

/// Where the elements of a traced result come from.
class Origins {
 public:
  struct Point {
    int64_t channel;
    int64_t y;
    int64_t x;
  };

  Origins(const Tensor& traced, Shape source)
      : from(std::move(source)), to(traced.shape()), positions_(traced.elements<int32_t>()) {}

  /// In the first sample. Empty for a zero.
  std::optional<Point> at(int64_t channel, int64_t y, int64_t x) const {
    if (y >= to[2] || x >= to[3]) return std::nullopt;
    const int64_t position = positions_[(channel * to[2] + y) * to[3] + x] - 1;
    if (position < 0) return std::nullopt;
    return Point{position / from[3] / from[2] % from[1], position / from[3] % from[2], position % from[3]};
  }

  /// Whether, in every sample, each element is the one at `source(channel, y, x)`, or a zero if that lies outside.
  template <class Source>
  bool follow(const Source& source) const {
    Shape index(4, 0);
    for (const int32_t position : positions_) {
      const auto [channel, y, x] = source(index[1], index[2], index[3]);
      const bool is_inside = channel >= 0 && y >= 0 && y < from[2] && x >= 0 && x < from[3];
      if (position != (is_inside ? ((index[0] * from[1] + channel) * from[2] + y) * from[3] + x + 1 : 0)) return false;
      step_index(index, to);
    }
    return true;
  }

  const Shape from;
  const Shape to;

 private:
  std::span<const int32_t> positions_;
};
using Point = Origins::Point;

constexpr Point kNowhere{-1, 0, 0};

/// For each channel, where its first element would come from, and the strides, by its first that is no zero.
std::vector<Point> corners_of(const Origins& origins, Shape& strides) {
  std::vector<Point> corners(origins.to[1], kNowhere);
  for (int64_t channel = 0; channel < origins.to[1]; ++channel) {
    for (int64_t at = 0; at < origins.to[2] * origins.to[3]; ++at) {
      const auto [y, x] = std::div(at, origins.to[3]);
      const std::optional<Point> point = origins.at(channel, y, x);
      if (!point) continue;
      if (const auto below = origins.at(channel, y + 1, x)) strides[0] = below->y - point->y;
      if (const auto beside = origins.at(channel, y, x + 1)) strides[1] = beside->x - point->x;
      corners[channel] = {point->channel, point->y - y * strides[0], point->x - x * strides[1]};
      break;
    }
  }
  return corners;
}

/// Each channel of the result samples one of the source on a grid: a convolution with one tap for each.
std::optional<Filter> gathering_filter(const Origins& origins) {
  Shape strides{1, 1};
  const std::vector<Point> corners = corners_of(origins, strides);
  const auto source = [&](int64_t channel, int64_t y, int64_t x) {
    const Point& corner = corners[channel];
    return Point{corner.channel, corner.y + y * strides[0], corner.x + x * strides[1]};
  };
  if (std::ranges::min(strides) < 1 || !origins.follow(source)) return std::nullopt;

  const auto [top, bottom] = std::ranges::minmax(corners, {}, &Point::y);
  const auto [left, right] = std::ranges::minmax(corners, {}, &Point::x);
  const Shape kernel{bottom.y - top.y + 1, right.x - left.x + 1};
  int64_t next = 0;
  const bool is_depthwise = origins.to[1] == origins.from[1] &&
                            std::ranges::all_of(corners, [&](const Point& corner) { return corner.channel == next++; });
  Filter filter = is_depthwise ? Filter::blank(origins.to[1], 1, kernel, origins.to[1])
                               : Filter::blank(origins.to[1], origins.from[1], kernel);
  for (int64_t channel = 0; channel < origins.to[1]; ++channel) {
    const Point& corner = corners[channel];
    if (corner.channel >= 0)
      filter.at(channel, is_depthwise ? 0 : corner.channel, corner.y - top.y, corner.x - left.x) = 1;
  }
  filter.strides = strides;
  filter.before = {-top.y, -left.x};
  filter.output = spatial_dimensions(origins.to);
  return filter;
}

/// Each place in a block of the result comes from one channel of the source: a deconvolution by whole blocks.
std::optional<Filter> spreading_filter(const Origins& origins) {
  if (origins.to[2] % origins.from[2] != 0 || origins.to[3] % origins.from[3] != 0) return std::nullopt;
  const Shape block{origins.to[2] / origins.from[2], origins.to[3] / origins.from[3]};
  const auto source = [&](int64_t channel, int64_t y, int64_t x) {
    return Point{origins.at(channel, y % block[0], x % block[1]).value_or(kNowhere).channel, y / block[0],
                 x / block[1]};
  };
  if (!origins.follow(source)) return std::nullopt;

  Filter filter = Filter::blank(origins.from[1], origins.to[1], block);
  for_each_index({origins.to[1], block[0], block[1]}, [&](const Shape& place, int64_t) {
    if (const auto point = origins.at(place[0], place[1], place[2]))
      filter.at(point->channel, place[0], place[1], place[2]) = 1;
  });
  filter.strides = block;
  filter.output = spatial_dimensions(origins.to);
  return filter;
}

std::optional<std::string> filtered(Patch& p, const std::string& source, const Tensor& traced) {
  const Origins origins(traced, p.shape(source));
  const Shape& to = origins.to;
  const Shape& from = origins.from;
  const auto repeated = [&](int64_t c, int64_t y, int64_t x) {
    return Point{c, y / (to[2] / from[2]), x / (to[3] / from[3])};
  };
  if (to[1] == from[1] && to[2] % from[2] == 0 && to[3] % from[3] == 0 && origins.follow(repeated))
    return p.repeat(source, to);
  if (const auto filter = gathering_filter(origins)) return convolve(p, source, *filter);
  if (const auto filter = spreading_filter(origins)) return deconvolve(p, source, *filter);
  return std::nullopt;
}

Results as_filters(Patch& p) {
  constexpr size_t kMostTries = 3;
  const std::vector<Chain> chains = chains_into(p);
  for (const Chain& chain : chains | std::views::reverse | std::views::take(kMostTries)) {
    p.require_finite(chain.source);
    // Each result of a Split gets a filter over all of the source's channels.
    if (p.shape(chain.source)[1] > limits::kRewrittenWeights / std::ssize(p.node.outputs)) continue;
    Results results;
    for (const Tensor& traced : trace(p, chain)) {
      if (const auto result = filtered(p, chain.source, traced)) results.push_back(*result);
    }
    if (results.size() < p.node.outputs.size()) continue;
    for (const Node* node : chain.nodes | std::views::drop(1)) p.cover(*node);
    return results;
  }
  return {};
}

}  // namespace

std::vector<Rewrite> move_rewrites() {
  return {{.id = "moves-as-conv",
           .summary = "A chain of moves that shuffles or picks channels, or trades them with the plane, becomes one "
                      "convolution or deconvolution: a channel shuffle, a split, a focus, SpaceToDepth, DepthToSpace.",
           .ops = kMovers,
           .recipes = {as_filters},
           .merges = true}};
}

}  // namespace tandem::dla
