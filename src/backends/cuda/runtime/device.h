#pragma once

#include <string>

namespace tandem::cuda {

struct Device {
  std::string name;
  int major = 0;  ///< Of the compute capability.
  int minor = 0;
  int processors = 0;
  size_t shared_bytes_per_block = 0;

  bool has_warp_tiles() const { return major >= 8; }
  bool has_warpgroup_tiles() const { return major == 9 && minor == 0; }
  bool has_clusters() const { return major >= 9; }
};

/// The first that the driver shows.
const Device& device();

}  // namespace tandem::cuda
