#include "formats/npy.h"

#include "fuzz/harness.h"

namespace tandem::fuzz {

void exercise(std::string_view input) {
  const NpyFile file(saved_as("samples.npy", input));
  if (file.shape().empty() || file.shape().front() == 0) return;
  file.row(0).to_floats();
  file.row(file.shape().front() - 1).to_ints();
}

}  // namespace tandem::fuzz
