#pragma once

#include <string>
#include <thread>

namespace tandem::cli {

/// For work of unknown length. While it lives, a terminal shows the stage and the seconds, from the first one on.
class Waiting {
 public:
  explicit Waiting(std::string stage);

 private:
  std::jthread clock_;
};

template <class Work>
auto while_showing(std::string stage, const Work& work) {
  const Waiting waiting(std::move(stage));
  return work();
}

}  // namespace tandem::cli
