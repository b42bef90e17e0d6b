#pragma once

#include <random>
#include <string>
#include <string_view>

// Changing a protobuf's bytes mostly breaks its lengths, so these formats are changed field by field.
namespace tandem::fuzz {

using Random = std::minstd_rand;

enum class Encoding : bool { Binary, Text };

/// Each fuzzer of such a format defines this. `donor` is another input to take parts from, or the same.
std::string mutate(std::string_view input, std::string_view donor, Random& random);

/// A message of the type with that full name, with a few fields changed. Now and then it changes bytes instead.
std::string mutate_message(const std::string& type, std::string_view input, std::string_view donor, Random& random,
                           Encoding from = Encoding::Binary, Encoding to = Encoding::Binary);

/// Changes bytes, with libFuzzer's dictionary and the operands of the comparisons that it saw.
std::string mutate_bytes(std::string_view input);

/// Keeps the size, and sets one element to a number that is likely to be near a limit.
void mutate_elements(std::string& bytes, Random& random);

inline bool one_in(size_t count, Random& random) { return random() % count == 0; }

}  // namespace tandem::fuzz
