#include "system/cleanup.h"

#include <mutex>
#include <ranges>
#include <vector>

namespace tandem {
namespace {

std::mutex guard;
std::vector<const Cleanup*> pending;

}  // namespace

Cleanup::Cleanup(std::function<void()> undo) : undo_(std::move(undo)) {
  const std::scoped_lock lock(guard);
  pending.push_back(this);
}

Cleanup::~Cleanup() {
  const std::scoped_lock lock(guard);
  undo_();
  std::erase(pending, this);
}

void Cleanup::run_all() {
  guard.lock();
  for (const Cleanup* cleanup : pending | std::views::reverse) cleanup->undo_();
}

}  // namespace tandem
