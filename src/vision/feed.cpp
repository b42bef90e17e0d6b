#include "vision/feed.h"

#include "backends/stopwatch.h"
#include "vision/image_folder.h"

namespace tandem::vision {
namespace {

Image read_picture(const std::filesystem::path& path) {
  if (is_named_like_rare_picture(path)) return Video(path).next().value();
  try {
    return read_image(path);
  } catch (const InvalidInput& error) {
    if (std::error_code ignored; is_named_like_image(path) || !exists(path, ignored)) throw;
    invalid("{} A video is known by its ending, such as .mp4.", error.what());
  }
}

}  // namespace

Feed::Feed(const std::vector<Source>& sources, const Preprocessor& preprocess, const Options& options)
    : sources_(sources), preprocess_(preprocess), options_(options) {
  while (threads_.size() < options.threads) threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
}

std::optional<Shot> Feed::next() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !waiting_.empty() || has_ended_; });
  if (waiting_.empty()) return std::nullopt;
  std::future<Shot> shot = std::move(waiting_.front());
  waiting_.pop();
  lock.unlock();
  changed_.notify_all();
  return shot.get();
}

void Feed::recycle(Tensor sample) {
  const std::scoped_lock lock(mutex_);
  spares_.push_back(std::move(sample));
}

std::optional<Tensor> Feed::take_spare() {
  const std::scoped_lock lock(mutex_);
  if (spares_.empty()) return std::nullopt;
  Tensor spare = std::move(spares_.back());
  spares_.pop_back();
  return spare;
}

void Feed::work(const std::stop_token& stop) {
  while (true) {
    {
      // Other threads may pass here too, so the lead is exceeded by at most one for each.
      std::unique_lock lock(mutex_);
      changed_.wait(lock, stop, [&] { return waiting_.size() < options_.lead; });
      if (stop.stop_requested()) return;
    }
    std::optional<Job> job;
    {
      const std::scoped_lock turn(turn_);
      job = next_job();
      const std::scoped_lock lock(mutex_);
      has_ended_ = !job;
      if (job) waiting_.push(job->get_future());
    }
    changed_.notify_all();
    if (!job) return;
    (*job)();
  }
}

std::optional<Feed::Job> Feed::next_job() {
  while (source_ < sources_.size()) {
    const Source& source = sources_[source_];
    std::optional<Shot> shot =
        source.is_video ? next_of_video(source) : Shot{.source = &source, .error = source.obstacle};
    if (!video_) ++source_;
    if (shot) return Job([this, taken = std::move(*shot)]() mutable { return prepared(std::move(taken)); });
  }
  return std::nullopt;
}

std::optional<Shot> Feed::next_of_video(const Source& source) {
  const Stopwatch clock;
  std::optional<Shot> failure;
  try {
    if (!video_) {
      video_.emplace(source.path);
      frame_ = 0;
    }
    while (std::optional<Image> image = video_->next()) {
      if (const int64_t frame = frame_++; frame % (options_.interval + 1) == 0)
        return Shot{.source = &source, .frame = frame, .image = std::move(*image), .reading_ms = clock.ms()};
    }
  } catch (const std::exception& error) {
    failure = {.source = &source, .error = error.what()};
  }
  video_.reset();
  return failure;
}

Shot Feed::prepared(Shot shot) {
  if (!shot.error.empty()) return shot;
  const Stopwatch clock;
  try {
    if (!shot.frame) shot.image = read_picture(shot.source->path);
    shot.window = preprocess_.window_for(shot.image);
    shot.sample = preprocess_(shot.image, take_spare());
  } catch (const InvalidInput& error) {
    shot.error = error.what();
  }
  if (!options_.keeps_images) shot.image.samples = std::vector<uint8_t>();
  shot.reading_ms += clock.ms();
  return shot;
}

}  // namespace tandem::vision
