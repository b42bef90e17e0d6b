// An input is a prototxt, a zero byte and a caffemodel. Either may be missing.

#include "formats/caffe/caffe.h"

#include "fuzz/harness.h"
#include "fuzz/mutation.h"
#include "fuzz/placing.h"

namespace tandem::fuzz {

void exercise(std::string_view input) {
  const auto [text, weights] = split_at('\0', input);
  // Without their usual endings, neither is found beside the other.
  ModelFile model(text.empty() ? saved_as("weights", weights) : saved_as("net", text));
  if (!text.empty() && !weights.empty()) model.weights = saved_as("weights", weights);
  infer_and_place(
      import_caffe(model, text.empty() ? ModelFormat::CaffeWeights : ModelFormat::Caffe, {Purpose::Inspect}));
}

std::string mutate(std::string_view input, std::string_view donor, Random& random) {
  const std::string type = "tandem.caffe.schema.Net";
  const auto [text, weights] = split_at('\0', input);
  const auto [other_text, other_weights] = split_at('\0', donor);
  if (text.empty() || (!weights.empty() && one_in(2, random)))
    return std::string(text) + '\0' + mutate_message(type, weights, other_weights, random);
  // A caffemodel has the net inside it.
  if (one_in(32, random)) return '\0' + mutate_message(type, text, other_text, random, Encoding::Text);
  return mutate_message(type, text, other_text, random, Encoding::Text, Encoding::Text) + '\0' + std::string(weights);
}

}  // namespace tandem::fuzz
