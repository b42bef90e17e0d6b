#include "api/fix_cures.h"

#include <algorithm>
#include <cmath>

#include "dla/rewrites/families.h"
#include "engine/accuracy/calibration.h"
#include "engine/accuracy/observation.h"
#include "engine/accuracy/runnable_part.h"
#include "engine/accuracy/trials.h"
#include "passes/passes.h"

namespace tandem {
namespace {

void calibrate(Graph& graph, const dla::Target& target, const Experiment* experiment) {
  mark_devices(graph, dla::place(graph, target, Precision::Int8));
  complete_scales(graph, {}, experiment);
}

/// The nodes that changed, if any did.
std::vector<Origin> equalize(Graph& graph, const Experiment& experiment) {
  fold_channel_affines(graph);
  quant::Cure cure = quant::equalize_channels(graph, measure_channels(graph, experiment));
  remove_dead_nodes(graph);
  return std::move(cure.nodes);
}

Experiment half_of(const Experiment& whole, int64_t first) {
  if (whole.samples.runs == 1) return whole;
  const int64_t runs = (whole.samples.runs + 1 - first) / 2;
  const auto inputs = [all = whole.samples.inputs, first](int64_t run) { return all(2 * run + first); };
  return {{runs, whole.samples.count * runs / whole.samples.runs, inputs}, whole.progress};
}

/// In decibels. Equalizing fits the ranges of single channels, which few samples tell badly, so each half of the
/// samples is judged by what the other taught.
double gain_of_equalizing(const Graph& graph, const dla::Target& target, const Experiment& experiment) {
  double gain = 0;
  for (const int64_t first : {0, 1}) {
    const Experiment teaching = half_of(experiment, first);
    const auto sqnr_db = [&](Graph candidate) {
      calibrate(candidate, target, &teaching);
      keep_runnable_part(candidate);
      return mean_sqnr_db(prepare(std::move(candidate), Precision::Int8), half_of(experiment, 1 - first));
    };
    if (Graph equalized = graph; !equalize(equalized, teaching).empty())
      gain += (sqnr_db(equalized) - sqnr_db(graph)) / 2;
  }
  return gain;
}

}  // namespace

void cure_half_range(dla::Fitted& fitted, const Experiment& experiment, std::vector<std::string>& notes) {
  constexpr size_t kMostNotes = 3;
  Graph& body = fitted.parts[fitted.body];
  quant::Cure cure = quant::rescale_for_half(body, measure_ranges(body, experiment));
  remove_dead_nodes(body);
  if (!cure.nodes.empty()) fitted.edits.push_back({dla::kRescaleForHalf, std::move(cure.nodes)});
  cure.failures.resize(std::min(cure.failures.size(), kMostNotes));
  std::ranges::move(cure.failures, std::back_inserter(notes));
}

void fit_scales(dla::Fitted& fitted, const dla::Target& target, const Experiment* experiment,
                std::vector<std::string>& notes) {
  Graph& body = fitted.parts[fitted.body];
  if (experiment) {
    // The fewer the samples, the more of a gain is luck.
    const double worthwhile_db = std::max(1.0, 8 / std::sqrt(static_cast<double>(experiment->samples.runs)));
    if (const double gain = gain_of_equalizing(body, target, *experiment); gain >= worthwhile_db) {
      fitted.edits.push_back({dla::kEqualizeChannels, equalize(body, *experiment)});
      notes.push_back(
          fmt::format("Equalizing gains the emulated INT8 outputs {:.1f} dB of signal to noise on your data.", gain));
    }
  }
  calibrate(body, target, experiment);
}

}  // namespace tandem
