// A 3x3 convolution in a quarter of the multiplications, by Winograd's F(4x4, 3x3) as Lavin and Gray apply it. Each
// tile of 4x4 outputs becomes 36 points, and each point a matrix product over the channels.
//
// Transformed weights are four times as large, so they are made as they are needed, in the cache. That takes no memory,
// and less time than fetching them would.

#include <bit>

#include "backends/cpu/outlet.h"
#include "backends/cpu/panels.h"

namespace tandem::cpu {
namespace {

constexpr int64_t kTile = 4;
constexpr int64_t kPoints = 36;
// The sizes that keep the 36 matrices of inputs, of weights and of sums in a core's second-level cache.
constexpr int64_t kPanelVectors = 2;
constexpr int64_t kSliceChannels = 64;
constexpr int64_t kChunkTiles = 32;
/// A thread keeps up to this many transformed weights from chunk to chunk.
constexpr int64_t kMostKeptFloats = 160 << 10;
/// Then a chunk need not repay their transform, and has about this many inputs and sums for each point.
constexpr int64_t kChunkFloats = 2048;
/// The most that go through a product's registers together.
constexpr int64_t kTilesAtOnce = 8;

/// Of one point's matrix. The extra line keeps the 36 from falling on the same sets of the cache.
int64_t padded(int64_t floats) { return round_up(floats, 32) + 16; }

/// Steps of INT8 times a power of two, as in an emulation, give exact sums, and the transforms would round those.
bool has_short_fractions(const View& weights, const Memory& memory) {
  const float* first = memory.peek(weights);
  return std::all_of(first, first + weights.size(),
                     [](float weight) { return std::bit_cast<uint32_t>(weight) << 16 == 0; });
}

class WinogradFilter {
 public:
  WinogradFilter(const Filter& filter, Memory& memory)
      : memory_(&memory),
        input_(filter.input),
        start_(memory.floats(input_)),
        height_(filter.slides[1]),
        width_(filter.slides[2]),
        across_(ceil_div(width_.outputs, kTile)),
        down_(ceil_div(height_.outputs, kTile)),
        tiles_(input_.shape[kBatch] * down_ * across_),
        effort_(filter.effort()),
        weights_(filter.weights, memory.routines().lanes, kPanelVectors, memory),
        outlet_(filter, memory) {
    const int64_t lanes = memory.routines().lanes;
    const int64_t panels = std::ssize(weights_.panels());
    const int64_t widest = weights_.panels().back().width;
    slice_ = round_up(ceil_div(filter.inputs(), ceil_div(filter.inputs(), kSliceChannels)), lanes);
    slices_ = ceil_div(filter.inputs(), slice_);
    weights_step_ = padded(slice_ * widest);
    keeps_weights_ = panels * slices_ * kPoints * weights_step_ <= kMostKeptFloats;
    shares_panels_ = !keeps_weights_ && tiles_ <= 2 * kChunkTiles && divides_evenly(panels, memory.threads());
    chunk_ = std::min(tiles_, keeps_weights_ ? round_up(ceil_div(kChunkFloats, slices_ * slice_ + widest), kTilesAtOnce)
                                             : kChunkTiles);
    inputs_step_ = padded(chunk_ * slice_);
    sums_step_ = padded(chunk_ * widest);
    for (int64_t tile = 0; tile < chunk_; ++tile) windows_.push_back(tile * slice_);
    const int64_t slots = keeps_weights_ ? panels * slices_ : 1;
    memory.reserve_thread_scratch(kPoints * (sums_step_ + slices_ * inputs_step_ + slots * weights_step_));
  }

  void operator()() const {
    const float* weights = weights_.refreshed();
    const std::span<const Panel> panels = weights_.panels();
    parallel_shares(shares_panels_ ? std::ssize(panels) : tiles_, effort_, [&](int64_t first, int64_t end, int thread) {
      if (shares_panels_) {
        run_tiles(0, tiles_, weights, panels.subspan(first, end - first), thread);
      } else {
        run_tiles(first, end, weights, panels, thread);
      }
    });
  }

 private:
  /// Calls `visit(batch, line, column, count, skipped)` for the tiles' runs along each line, in pixels of the output.
  template <class Visit>
  void for_each_strip(int64_t first, int64_t end, const Visit& visit) const {
    for (int64_t tile = first; tile < end;) {
      const auto [strip, column] = std::div(tile, across_);
      const int64_t count = std::min(across_ - column, end - tile);
      visit(strip / down_, strip % down_ * kTile, column * kTile, count, tile - first);
      tile += count;
    }
  }

  void run_tiles(int64_t first, int64_t end, const float* weights, std::span<const Panel> panels, int thread) const {
    float* sums = memory_->thread_scratch(thread);
    float* inputs = sums + kPoints * sums_step_;
    float* first_slot = inputs + slices_ * kPoints * inputs_step_;
    const int64_t size = std::min(chunk_, round_up(ceil_div(end - first, ceil_div(end - first, chunk_)), kTilesAtOnce));
    for (int64_t start = first; start < end; start += size) {
      const int64_t count = std::min(size, end - start);
      spread_inputs(start, start + count, inputs);
      float* slot = first_slot;
      for (const Panel& panel : panels) {
        for (int64_t slice = 0; slice < slices_; ++slice) {
          if (!keeps_weights_ || start == first) spread_weights(weights, panel, slice, slot);
          multiply(inputs + slice * kPoints * inputs_step_, count, slot, panel, slice, sums);
          if (keeps_weights_) slot += kPoints * weights_step_;
        }
        gather_sums(start, start + count, panel, sums);
      }
    }
  }

  int64_t channels_in(int64_t slice) const { return std::min(slice_, input_.shape[kChannel] - slice * slice_); }

  void spread_inputs(int64_t first, int64_t end, float* inputs) const {
    const Shape& strides = input_.strides;
    for_each_strip(first, end, [&](int64_t batch, int64_t line, int64_t column, int64_t count, int64_t skipped) {
      for (int64_t slice = 0; slice < slices_; ++slice) {
        memory_->routines().spread_inputs(
            {start_ + batch * strides[kBatch] + slice * slice_, strides[kHeight], strides[kWidth]},
            {height_.inputs, width_.inputs, channels_in(slice)}, line - height_.pad, column - width_.pad, count,
            {inputs + slice * kPoints * inputs_step_ + skipped * slice_, inputs_step_, slice_});
      }
    });
  }

  void spread_weights(const float* weights, const Panel& panel, int64_t slice, float* slot) const {
    const Strided<const float> taps{weights + panel.offset + slice * slice_ * panel.width,
                                    input_.shape[kChannel] * panel.width};
    memory_->routines().spread_weights(taps, channels_in(slice) * panel.width, {slot, weights_step_});
  }

  void multiply(const float* inputs, int64_t tiles, const float* weights, const Panel& panel, int64_t slice,
                float* sums) const {
    const Run run{0, channels_in(slice)};
    PanelProduct product{.windows = std::span(windows_).first(tiles),
                         .runs = {&run, 1},
                         .columns = panel.width,
                         .upcoming_floats = panel.width,
                         .continues = slice > 0};
    product.destination.output_step = panel.width;
    for (int64_t point = 0; point < kPoints; ++point) {
      product.input = inputs + point * inputs_step_;
      product.weights = weights + point * weights_step_;
      product.upcoming = product.weights + weights_step_;
      product.destination.output = sums + point * sums_step_;
      memory_->routines().multiply(product);
    }
  }

  void gather_sums(int64_t first, int64_t end, const Panel& panel, float* sums) const {
    for_each_strip(first, end, [&](int64_t batch, int64_t line, int64_t column, int64_t count, int64_t skipped) {
      const Extent extent{std::min(kTile, height_.outputs - line), std::min(count * kTile, width_.outputs - column),
                          panel.columns};
      std::array<Destination, kTile> lines;
      for (int64_t y = 0; y < extent.planes; ++y)
        lines[y] = outlet_.narrowed(outlet_.at(batch, 0, line + y, column), 0, panel.first);
      memory_->routines().gather_sums({sums + skipped * panel.width, sums_step_, panel.width}, extent, lines);
      for (int64_t y = 0; y < extent.planes; ++y) outlet_.activate(lines[y], extent.rows, extent.columns);
    });
  }

  const Memory* memory_;
  View input_;
  float* start_;
  Slide height_;
  Slide width_;
  int64_t across_;
  int64_t down_;
  int64_t tiles_;
  int64_t effort_;
  PackedWeights weights_;
  Outlet outlet_;
  int64_t slice_ = 0;  ///< The input channels that go through the products together.
  int64_t slices_ = 0;
  int64_t chunk_ = 0;  ///< Likewise the tiles.
  // From one point's matrix to the next, in the scratch.
  int64_t weights_step_ = 0;
  int64_t inputs_step_ = 0;
  int64_t sums_step_ = 0;
  std::vector<int64_t> windows_;
  bool keeps_weights_ = false;
  bool shares_panels_ = false;
};

}  // namespace

bool suits_winograd(const Filter& filter, const Memory& memory) {
  const auto& [depth, height, width] = filter.slides;
  const auto is_plain = [](const Slide& slide) {
    return slide.kernel == 3 && slide.stride == 1 && slide.dilation == 1;
  };
  if (!is_plain(height) || !is_plain(width) || depth != Slide{} || filter.groups() > 1 ||
      filter.input.strides[kChannel] != 1 || !memory.is_constant(filter.weights) ||
      !filter.weights.is_dense(row_major_order(6))) {
    return false;
  }
  // Both ways in multiply-adds of vectors, with what the transforms of one vector were measured to cost.
  constexpr int64_t kTileCost = 300;
  constexpr int64_t kWeightCost = 200;
  const int64_t lanes = memory.routines().lanes;
  const int64_t outputs = ceil_div(filter.outputs(), lanes);
  const int64_t weights = filter.inputs() * outputs;
  const int64_t images = filter.input.shape[kBatch];
  const int64_t tiles = images * ceil_div(height.outputs, kTile) * ceil_div(width.outputs, kTile);
  const int64_t cost =
      tiles * (kPoints * weights + kTileCost * (ceil_div(filter.inputs(), lanes) + outputs)) + kWeightCost * weights;
  const int64_t direct_cost = images * height.outputs * width.outputs * filter.taps() * weights;
  // Where it is close, the direct way wins by rounding less.
  return 5 * cost < 4 * direct_cost && !has_short_fractions(filter.weights, memory);
}

Kernel compile_winograd(const Filter& filter, Memory& memory) { return WinogradFilter(filter, memory); }

}  // namespace tandem::cpu
