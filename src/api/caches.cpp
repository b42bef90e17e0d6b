#include "api/caches.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "engine/preparation.h"
#include "formats/file_kind.h"
#include "graph/inference.h"
#include "quant/qdq.h"
#include "quant/sharing.h"
#include "system/files.h"

namespace tandem {
namespace {

/// "'a', 'b', 'c' and 9 more".
std::string some_of(const std::vector<std::string>& names) {
  constexpr size_t kShown = 3;
  return fmt::format("'{}'{}", fmt::join(names | std::views::take(kShown), "', '"),
                     names.size() > kShown ? fmt::format(" and {} more", names.size() - kShown) : "");
}

Scales scales_in(const CacheFile& file, const Graph& graph) {
  return concerning(file.path.string(), [&] { return quant::scales_for(graph, file.cache); });
}

/// Empty if it does not seem to be for another model. One for a larger model, from which this one was cut, does not.
std::string strangeness(const Graph& graph, const CacheFile& file) {
  const auto [named, shared] = quant::kinship(graph, file.cache);
  const auto activations =
      std::ranges::count_if(graph.values, [&](const auto& entry) { return graph.is_activation(entry.first); });
  if (2 * shared >= named || std::cmp_greater(2 * shared, activations)) return {};
  return fmt::format("{} seems to belong to another model: of the {} tensors that it names, this one has {}",
                     file.path.string(), named, shared == 0 ? "none" : fmt::to_string(shared));
}

constexpr std::string_view kOwnCacheRemedy =
    "Use the cache of this very file. `tandem calibrate` makes one, and `tandem fix --calib IN --saveCalib OUT` "
    "carries one across its rewrites.";

}  // namespace

std::optional<CacheFile> read_cache(const std::filesystem::path& path) {
  if (path.empty()) return std::nullopt;
  return CacheFile{path, concerning(path.string(), [&] {
                     reject_mistaken_file(path, "Give the cache that TensorRT or `tandem calibrate` wrote.");
                     return quant::parse_cache(read_whole_file(path, quant::kLargestCacheBytes));
                   })};
}

void adopt_scales(Graph& graph, const CacheFile& file) {
  if (const std::string sign = strangeness(graph, file); !sign.empty()) invalid("{}. {}", sign, kOwnCacheRemedy);
  for (const auto& [name, scale] : scales_in(file, graph)) graph.scales.insert_or_assign(name, scale);
}

std::string cache_header_for(const dla::Target& target) {
  return quant::cache_header(target.trt.major, target.trt.minor, target.trt.patch);
}

void review_cache(CheckResult& result, Graph graph, const CacheFile& file, const dla::Target& target) {
  graph.scales = scales_in(file, graph);
  CacheReview& review = result.cache.emplace(file.cache.header, file.cache.entries.size());
  if (quant::is_quantized(graph)) {
    review.notes.emplace_back("The model has Q/DQ nodes, and TensorRT takes their scales, not the cache's.");
    return;
  }
  const ScaleNeeds needs = scale_needs(prepare(graph, Precision::Int8));
  review.needed = needs.needed.size();
  review.missing = needs.missing;
  if (const std::string sign = strangeness(graph, file); !sign.empty()) {
    review.is_foreign = true;
    result.problems.push_back({.id = "foreign-cache", .message = sign + '.', .remedy = std::string(kOwnCacheRemedy)});
  }
  if (!needs.missing.empty()) {
    result.problems.push_back(
        {.id = "missing-scale",
         .message =
             fmt::format("The cache has no scale for {}: {} of the {} tensors that need one. The layers that read or "
                         "write those are predicted to run in FP16.",
                         some_of(needs.missing), needs.missing.size(), needs.needed.size()),
         .remedy = "Calibrate this very file. With --calib, `tandem calibrate` keeps the scales that there are.",
         .nodes = needs.nodes});
  }

  constexpr std::string_view kMend = "`tandem calibrate MODEL --calib IN -o OUT` mends that.";
  if (file.cache.header != cache_header_for(target)) {
    review.notes.push_back(
        fmt::format("The cache's header is {}, and this TensorRT writes {}. It may pass over a cache with another. {}",
                    file.cache.header, cache_header_for(target), kMend));
  }
  if (const std::vector<std::string> unequal = quant::share_scales(graph, quant::Sharing::Strict); !unequal.empty()) {
    review.notes.push_back(fmt::format(
        "The DLA needs one scale on all sides of a pool or a concatenation, and {} would have to be raised. {}",
        some_of(unequal), kMend));
  }
}

void take_out_quantization(Graph& graph, std::vector<std::string>& notes) {
  if (const size_t inexact = quant::take_out_quantization(graph); inexact > 0) {
    notes.push_back(
        fmt::format("{} of the Q/DQ pairs are not symmetric INT8 with one scale, which is all that the DLA has. "
                    "Their tensors got the scale that covers their range, and may lose accuracy.",
                    inexact));
  }
}

Graph quantized_form(Graph graph, const InputShapes& shapes, const dla::Target& target) {
  mark_devices(graph, dla::place(with_shapes(graph, shapes), target, Precision::Int8));
  Prepared model = prepare(std::move(graph), Precision::Int8);
  quant::put_in_quantization(model.graph, model.layers);
  return std::move(model.graph);
}

}  // namespace tandem
