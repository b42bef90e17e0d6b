#include "formats/uff/uff.h"

#include "fuzz/harness.h"
#include "fuzz/mutation.h"
#include "fuzz/placing.h"

namespace tandem::fuzz {

void exercise(std::string_view input) { infer_and_place(import_uff(saved_as("model", input), {Purpose::Inspect})); }

std::string mutate(std::string_view input, std::string_view donor, Random& random) {
  const Encoding from = input.starts_with("graphs") ? Encoding::Text : Encoding::Binary;
  const Encoding to = one_in(32, random) ? Encoding::Text : Encoding::Binary;
  return mutate_message("tandem.uff.schema.File", input, donor, random, from, to);
}

}  // namespace tandem::fuzz
