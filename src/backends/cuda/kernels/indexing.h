#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "graph/limits.h"
#include "tandem/types.h"

// How a kernel's threads find their elements. The host fills these in, and kernels take them by value.
//
// Positions are 32-bit. A thread works on a pack: `width` neighbouring elements that one instruction can move.
namespace tandem::cuda {

inline constexpr int kMaxPackBytes = 16;
inline constexpr int kMaxPackWidth = 8;

/// Divides numbers below 2^31 with a multiplication and a shift (Granlund and Montgomery); a GPU has no divider.
struct Divisor {
  uint32_t value = 1;
  uint32_t shift = 0;
  uint32_t multiplier = 1;

  Divisor() = default;
  explicit Divisor(int64_t divisor)
      : value(static_cast<uint32_t>(divisor)),
        shift(std::bit_width(value - 1)),
        multiplier(static_cast<uint32_t>((((uint64_t{1} << shift) - value) << 32) / value + 1)) {}
};

/// Maps the numbers below `count` to an offset in each of several views of one shape. Axes are innermost first.
template <size_t kViews>
struct Walk {
  struct Axis {
    Divisor length;
    std::array<int, kViews> strides{};
  };

  uint32_t count = 1;
  int rank = 0;
  std::array<Axis, limits::kRank> axes{};
};

/// A view that is read or written along a Walk.
struct Operand {
  void* data = nullptr;
  DataType type = DataType::Unknown;
  int step = 1;              ///< Between the elements of a pack.
  bool is_packed = false;    ///< Whether every pack is contiguous and aligned.
  float scale = 1;           ///< What a step of int8 stands for.
  float steps_per_unit = 1;  ///< If ties go away from zero, it is one too high in the last place.
  bool ties_to_even = false;
};

/// A window that slides over a channels-last image, with a thread for each pack of the output.
/// Two spatial axes are three whose first has length 1.
struct Sliding {
  struct Axis {
    int input = 1;
    Divisor output;
    int kernel = 1;
    int stride = 1;
    int dilation = 1;
    int pad_begin = 0;
    int pad_end = 0;
  };

  DataType type = DataType::Unknown;
  int width = 1;
  uint32_t count = 0;
  Divisor packs_per_pixel;
  int input_pitch = 0;  ///< From one pixel to the next.
  std::array<Axis, 3> axes{};

  constexpr int channels() const { return static_cast<int>(packs_per_pixel.value) * width; }
  constexpr int taps() const { return axes[0].kernel * axes[1].kernel * axes[2].kernel; }
  constexpr bool is_3x3() const { return axes[0].kernel == 1 && axes[1].kernel == 3 && axes[2].kernel == 3; }
};

}  // namespace tandem::cuda
