// One axis after the other, a line at a time. Blending across is the costly pass, because it picks single pixels, so it
// goes where there are fewer lines: first if the image grows, and last if it shrinks.

#include "backends/cpu/kernel.h"

namespace tandem::cpu {
namespace {

class Resampler {
 public:
  Resampler(const Resampling& op, Memory& memory)
      : memory_(&memory),
        down_(op.taps[0]),
        across_(op.taps[1]),
        from_(op.input),
        to_(op.output),
        input_(memory.floats(from_)),
        output_(memory.floats(to_)) {
    kept_ = {axes_of(to_, 2, to_.rank()), axes_of(from_, 2, from_.rank())};
    coalesce(kept_);
    // Kept elements go together only where they lie inside the pixels, as channels do in a channels-last image.
    const bool are_inside = to_.shape[1] == 1 || kept_[0].strides.back() < to_.strides[1];
    for (View& view : kept_) {
      if (are_inside) break;
      view.shape.push_back(1);
      view.strides.push_back(1);
    }
    channels_ = kept_[0].shape.back();
    keeps_width_ = across_.is_identity(from_.shape[1]);
    grows_ = to_.shape[0] > from_.shape[0];
    if (!keeps_width_)
      memory.reserve_thread_scratch(channels_ * (grows_ ? down_.width * to_.shape[1] : from_.shape[1]));
    held_.resize(memory.threads(), Shape(down_.width));
    slots_ = held_;
  }

  void operator()() {
    const int64_t lines = to_.shape[0];
    parallel_shares(kept_[0].size() / channels_ * lines, to_.size(), [&](int64_t first, int64_t end, int thread) {
      for (int64_t index = first; index < end; ++index) {
        const auto [image, line] = std::div(index, lines);
        if (index == first || line == 0) std::ranges::fill(held_[thread], -1);
        const auto& [to, from] = kept_;
        const Floats source{input_ + offset_at(from, from.rank() - 1, image), from_.strides[0], from_.strides[1],
                            from.strides.back()};
        const Floats target{output_ + offset_at(to, to.rank() - 1, image) + line * to_.strides[0], 0, to_.strides[1],
                            to.strides.back()};
        resample_line(source, line, target, thread);
      }
    });
  }

 private:
  /// Images are by line, pixel and channel.
  void resample_line(const Floats& source, int64_t line, const Floats& target, int thread) {
    const int64_t* sources = &down_.sources[line * down_.width];
    if (keeps_width_) {
      blend_down(source, sources, line, target, to_.shape[1]);
      return;
    }
    const Floats between{memory_->thread_scratch(thread), to_.shape[1] * channels_, channels_};
    if (!grows_) {
      blend_down(source, sources, line, between, from_.shape[1]);
      blend_across(between, 0, target, 0);
      return;
    }
    // The scratch holds the source lines that the last line needed, already blended across.
    Shape& held = held_[thread];
    const auto is_spare = [&](int64_t index) { return std::count(sources, sources + down_.width, index) == 0; };
    for (int64_t tap = 0; tap < down_.width; ++tap) {
      auto slot = std::ranges::find(held, sources[tap]);
      if (slot == held.end()) {
        *(slot = std::ranges::find_if(held, is_spare)) = sources[tap];
        blend_across(source, sources[tap], between, slot - held.begin());
      }
      slots_[thread][tap] = slot - held.begin();
    }
    blend_down(between, slots_[thread].data(), line, target, to_.shape[1]);
  }

  void blend_across(Floats from, int64_t from_line, Floats to, int64_t to_line) const {
    from.data = from.at(from_line, 0);
    to.data = to.at(to_line, 0);
    memory_->routines().blend(
        {from, to, {1, to_.shape[1], channels_}, across_.width, across_.sources.data(), across_.weights.data()});
  }

  void blend_down(const Floats& from, const int64_t* sources, int64_t line, const Floats& to, int64_t pixels) const {
    Blend blend{{from.data, from.row, from.plane, from.column},
                {to.data, to.row, 0, to.column},
                {pixels, 1, channels_},
                down_.width,
                sources,
                &down_.weights[line * down_.width]};
    if (channels_ == 1) {
      blend.input.column = from.row;
      blend.output.column = to.row;
    }
    if (from.row == blend.input.column * channels_ && to.row == blend.output.column * channels_)
      blend.extent = {1, 1, pixels * channels_};
    memory_->routines().blend(blend);
  }

  const Memory* memory_;
  Taps down_;
  Taps across_;
  View from_;
  View to_;
  float* input_;
  float* output_;
  std::array<View, 2> kept_;  ///< Of the output and the input: the axes that count images, then the channels.
  int64_t channels_ = 1;
  bool keeps_width_ = false;
  bool grows_ = false;
  // For each thread, the source line in each slot of its scratch, and the slot for each tap.
  std::vector<Shape> held_;
  std::vector<Shape> slots_;
};

}  // namespace

Kernel compile(const Resampling& op, Memory& memory) { return Resampler(op, memory); }

}  // namespace tandem::cpu
