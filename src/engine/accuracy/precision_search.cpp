// A stretch of layers is judged by the harm that it does when it alone is in INT8. That also finds the two layers on
// either side of a tensor that rounds badly, where taking just one of them out of INT8 would show no gain. The worst
// stretch is halved again and again, so harmless ones cost one trial however long they are.

#include "engine/accuracy/precision_search.h"

#include <algorithm>
#include <queue>
#include <ranges>

#include "engine/accuracy/trials.h"

namespace tandem {
namespace {

/// It can take minutes, and the report waits for it.
constexpr std::string_view kStage = "Searching for FP16 layers (--no-search skips this)";

class Search {
 public:
  Search(const Prepared& model, double min_cosine, const Experiment& experiment)
      : experiment_(experiment), trials_(model, experiment), goal_(min_cosine), in_fp16_(model.layers.size()) {
    for (size_t index = 0; index < model.layers.size(); ++index) {
      if (model.layers[index].node.precision == Precision::Int8) candidates_.push_back(index);
    }
  }

  MixedPrecision run() {
    if (const double best = cosine(all_but({}), Trials::Extent::All); best < goal_) return {candidates_, best};
    if (!candidates_.empty()) stretches_.push({0, candidates_});
    double reached = 0;
    // What serves a few samples is nearly always enough for all, and trials on all are dear.
    for (const Trials::Extent extent : {Trials::Extent::Few, Trials::Extent::All}) {
      while ((reached = cosine(in_fp16_, extent)) < goal_ && !stretches_.empty()) take_worst_layer();
    }
    give_back_needless_layers(reached);
    experiment_.report(kStage, progress_end(), progress_end());
    std::ranges::sort(chosen_);
    return {chosen_, reached};
  }

 private:
  struct Stretch {
    double harm;
    std::span<const size_t> layers;

    bool operator<(const Stretch& other) const { return harm < other.harm; }
  };

  /// No search takes more trials: two for each layer to rank it, one to take it and one to give it back.
  int64_t progress_end() const { return 4 * std::ssize(candidates_) + 4; }

  double cosine(const std::vector<bool>& in_fp16, Trials::Extent extent) {
    experiment_.report(kStage, std::min(++trial_count_, progress_end() - 1), progress_end());
    double worst = 1;
    for (const ErrorSums& output : trials_.errors(in_fp16, extent)) worst = std::min(worst, output.cosine());
    return worst;
  }

  std::vector<bool> all_but(std::span<const size_t> layers) const {
    std::vector<bool> flags(in_fp16_.size());
    for (const size_t index : candidates_) flags[index] = true;
    for (const size_t index : layers) flags[index] = false;
    return flags;
  }

  void take_worst_layer() {
    while (stretches_.top().layers.size() > 1) {
      const std::span<const size_t> worst = stretches_.top().layers;
      stretches_.pop();
      for (const auto half : {worst.first(worst.size() / 2), worst.subspan(worst.size() / 2)})
        stretches_.push({1 - cosine(all_but(half), Trials::Extent::Few), half});
    }
    in_fp16_[chosen_.emplace_back(stretches_.top().layers[0])] = true;
    stretches_.pop();
  }

  void give_back_needless_layers(double& reached) {
    const double on_few = cosine(in_fp16_, Trials::Extent::Few);
    // The few may be harder than all, so they rule a layer in only by falling as far short as all have to spare.
    const double hopeless = std::min(goal_, on_few - (reached - goal_));
    for (const size_t index : chosen_ | std::views::reverse) {
      in_fp16_[index] = false;
      const double without =
          cosine(in_fp16_, Trials::Extent::Few) < hopeless ? -1 : cosine(in_fp16_, Trials::Extent::All);
      in_fp16_[index] = without < goal_;
      if (without >= goal_) reached = without;
    }
    std::erase_if(chosen_, [&](size_t index) { return !in_fp16_[index]; });
  }

  const Experiment& experiment_;
  Trials trials_;
  double goal_;
  std::vector<size_t> candidates_;
  std::priority_queue<Stretch> stretches_;
  std::vector<size_t> chosen_;  ///< The most harmful first.
  std::vector<bool> in_fp16_;
  int64_t trial_count_ = 0;
};

}  // namespace

MixedPrecision search_mixed_precision(const Prepared& model, double min_cosine, const Experiment& experiment) {
  return Search(model, min_cosine, experiment).run();
}

}  // namespace tandem
