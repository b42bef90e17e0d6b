#pragma once

#include <map>

#include "passes/layout/layout.h"
#include "passes/sketch.h"

namespace tandem::layout {

/// Keeps track of where each value of a graph is held while a sketch computes it on images. Reshapes and transposes
/// are only noted. Elements move when a value is asked for in another form, and then once.
class Images {
 public:
  explicit Images(Sketch& sketch) : sketch_(sketch) {}

  /// The layout that suits the value, if the nodes before it have given it one.
  std::optional<Layout> known_layout(const std::string& value) const;
  /// That layout, or else the standard one. It always falls apart by the value's axes.
  Layout layout_for(const std::string& value) const;

  /// The value as an image with this layout.
  std::string image(const std::string& value, const Layout& layout);
  /// The value as the graph has it.
  std::string plain(const std::string& value);

  void hold_as_image(const std::string& value, const std::string& image, const Layout& layout);
  void hold_as_plain(const std::string& value, const std::string& plain, std::optional<Layout> suiting);
  void note_reshape(const std::string& from, const std::string& to);
  void note_transpose(const std::string& from, const std::string& to, const std::vector<size_t>& permutation);

 private:
  struct Holding {
    std::string tensor;  ///< In the sketch.
    Layout order;        ///< Of the value's elements in that tensor.
    std::optional<Layout> suiting;
  };

  Holding holding(const std::string& value) const;
  std::string moved(const std::string& tensor, const Layout& steps, const Shape& shape);

  Sketch& sketch_;
  std::unordered_map<std::string, Holding> holdings_;
  std::map<std::tuple<std::string, Shape, Shape>, std::string> moves_;
};

}  // namespace tandem::layout
