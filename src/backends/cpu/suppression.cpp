#include "backends/cpu/shortlist.h"

namespace tandem::cpu {
namespace {

/// A key's position counts through all the scores in row-major order.
class Suppressor {
 public:
  Suppressor(const Suppression& op, Memory& memory)
      : op_(op),
        scores_(memory.floats(op.scores)),
        boxes_(memory.floats(op.boxes)),
        picks_(reinterpret_cast<int64_t*>(memory.address(op.picks))),
        counts_(reinterpret_cast<int64_t*>(memory.address(op.counts))),
        classes_(op.scores.shape[1]),
        box_count_(op.scores.shape[2]),
        entrants_(op.rule.joins_classes ? classes_ * box_count_ : box_count_),
        contests_(op.scores.size() / entrants_),
        workers_(std::min<int64_t>(contests_, memory.threads())),
        most_candidates_(std::min(op.rule.most_candidates, entrants_)),
        most_kept_(std::min(op.rule.most_kept, most_candidates_)),
        room_(Shortlist::room_for(most_candidates_, entrants_)),
        shortlists_(allocate_array<RankKey>(memory, workers_ * room_)),
        kept_boxes_(allocate_array<Candidate>(memory, workers_ * most_kept_)),
        kept_keys_(allocate_array<RankKey>(memory, contests_ * most_kept_)),
        kept_counts_(allocate_array<int64_t>(memory, contests_)) {}

  void operator()() const {
    parallel_for(workers_, op_.scores.size(), [&](int64_t worker) {
      for (int64_t contest = contests_ * worker / workers_; contest < contests_ * (worker + 1) / workers_; ++contest)
        kept_counts_[contest] = hold(contest, worker);
    });
    for (int64_t list = 0; list < op_.counts.size(); ++list) write(list);
  }

 private:
  std::span<RankKey> admit(int64_t contest, int64_t worker) const {
    Shortlist shortlist(shortlists_.subspan(worker * room_, room_), most_candidates_);
    const SuppressionRule rule = op_.rule;
    const int64_t first = contest * entrants_;
    const int64_t first_label = first / box_count_ % classes_;
    const int64_t labels = entrants_ / box_count_;
    const int64_t label_step = op_.scores.strides[1];
    const int64_t box_step = op_.scores.strides[2];
    const float* scores = scores_ + offset_at(op_.scores, 3, first);
    for (int64_t box = 0; box < box_count_; ++box) {
      for (int64_t i = 0; i < labels; ++i) {
        const float score = scores[box * box_step + i * label_step];
        if (!rule.admits(score, first_label + i)) continue;
        shortlist.offer(rank_key(merit_of(score), static_cast<uint32_t>(first + i * box_count_ + box)));
      }
    }
    return shortlist.best();
  }

  /// Returns how many it keeps.
  int64_t hold(int64_t contest, int64_t worker) const {
    // A heap, because most contests end long before their last candidate.
    std::span<RankKey> waiting = admit(contest, worker);
    std::ranges::make_heap(waiting);
    const std::span<Candidate> kept = kept_boxes_.subspan(worker * most_kept_, most_kept_);
    const int64_t step = op_.boxes.strides[3];
    int64_t count = 0;
    for (; !waiting.empty() && count < most_kept_; waiting = waiting.first(waiting.size() - 1)) {
      std::ranges::pop_heap(waiting);
      const int64_t position = position_of(waiting.back());
      const float* box = boxes_ + offset_at(op_.boxes, 3, position);
      const Candidate candidate =
          Candidate::of({box[0], box[step], box[2 * step], box[3 * step]}, position / box_count_ % classes_);
      if (std::ranges::any_of(kept.first(count),
                              [&](const Candidate& better) { return op_.rule.suppresses(better, candidate); }))
        continue;
      kept_keys_[contest * most_kept_ + count] = waiting.back();
      kept[count++] = candidate;
    }
    return count;
  }

  void write(int64_t list) const {
    const int64_t contests = contests_ / op_.counts.size();
    RankKey* keys = &kept_keys_[list * contests * most_kept_];
    int64_t count = 0;
    for (int64_t contest = list * contests; contest < (list + 1) * contests; ++contest) {
      for (int64_t i = 0; i < kept_counts_[contest]; ++i) keys[count++] = kept_keys_[contest * most_kept_ + i];
    }
    const int64_t slots = op_.picks.shape[1];
    counts_[list] = std::min(count, slots);
    if (op_.rule.lists_by_score) std::partial_sort(keys, keys + counts_[list], keys + count, std::greater<>());

    int64_t* pick = picks_ + 3 * list * slots;
    std::fill_n(pick, 3 * slots, 0);
    for (int64_t slot = 0; slot < counts_[list]; ++slot, pick += 3) {
      const int64_t position = position_of(keys[slot]);
      pick[0] = position / box_count_ / classes_;
      pick[1] = position / box_count_ % classes_;
      pick[2] = position % box_count_;
    }
  }

  Suppression op_;
  const float* scores_;
  const float* boxes_;
  int64_t* picks_;
  int64_t* counts_;
  int64_t classes_;
  int64_t box_count_;
  int64_t entrants_;  ///< Of one contest.
  int64_t contests_;
  int64_t workers_;
  int64_t most_candidates_;
  int64_t most_kept_;
  int64_t room_;
  std::span<RankKey> shortlists_;
  std::span<Candidate> kept_boxes_;
  std::span<RankKey> kept_keys_;
  std::span<int64_t> kept_counts_;
};

}  // namespace

Kernel compile(const Suppression& op, Memory& memory) {
  require_rankable(op.scores.size());
  return Suppressor(op, memory);
}

}  // namespace tandem::cpu
