#pragma once

#include <unordered_map>

#include "backends/view.h"
#include "graph/layer.h"

namespace tandem {

class PlanBuilder;

/// Sets aside each concatenation's room when its first part is made, so that the parts are written where they belong.
class Slots {
 public:
  struct Room {
    View whole;  ///< Before a channel shuffle it has the shape that the shuffle gives it first.
    std::vector<View> parts;
  };

  /// Finds no slot, and makes plain rooms.
  Slots() = default;
  explicit Slots(const std::vector<Layer>& layers);

  /// Where a Concat would copy the value to, maybe after reshapes and transpositions.
  /// `layout` is how it would lie otherwise, and the slot has that format.
  std::optional<View> find(PlanBuilder& builder, const std::string& value, const View& layout);

  /// `layout` counts only if the room is not set aside yet.
  const Room& room_for(PlanBuilder& builder, const Node& concat, const View& layout);

 private:
  struct Readers {
    size_t count = 0;
    const Node* chosen = nullptr;  ///< The first Concat, or else any.
    size_t input = 0;
  };

  const Node* only_reader(const Node& node) const;
  std::optional<View> follow(PlanBuilder& builder, const Readers& readers, const View& layout);
  std::optional<Room> shuffled_room(PlanBuilder& builder, const Node& concat, const View& layout);

  std::unordered_map<std::string, Readers> readers_;
  std::unordered_map<std::string, Room> rooms_;
  int depth_ = 0;
};

}  // namespace tandem
