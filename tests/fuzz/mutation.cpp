#include "fuzz/mutation.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/message.h>
#include <google/protobuf/text_format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t most);

namespace tandem::fuzz {
namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptor;
using Messages = std::vector<pb::Message*>;

const auto& pick(const auto& choices, Random& random) { return choices[random() % choices.size()]; }

int64_t some_integer(Random& random) {
  if (!one_in(3, random)) return static_cast<int64_t>(random() % 12) - 3;
  constexpr std::array kPowers{4, 5, 8, 13, 16, 24, 30, 31, 32, 40, 48, 62, 63};
  const uint64_t near_power = (uint64_t{1} << pick(kPowers, random)) + random() % 3 - 1;
  return static_cast<int64_t>(one_in(4, random) ? -near_power : near_power);
}

float some_real(Random& random) {
  using Limits = std::numeric_limits<float>;
  constexpr std::array kOdd{
      0.0F, 0.3F, 0.5F, 1e-30F, Limits::denorm_min(), Limits::max(), Limits::infinity(), Limits::quiet_NaN()};
  if (one_in(2, random)) return static_cast<float>(some_integer(random));
  return one_in(3, random) ? -pick(kOdd, random) : pick(kOdd, random);
}

std::vector<const Field*> set_fields(const pb::Message& message) {
  std::vector<const Field*> fields;
  message.GetReflection()->ListFields(message, &fields);
  return fields;
}

Messages all_within(pb::Message& root) {
  Messages messages{&root};
  for (size_t next = 0; next < messages.size(); ++next) {
    pb::Message* message = messages[next];
    const pb::Reflection& mirror = *message->GetReflection();
    for (const Field* field : set_fields(*message)) {
      if (!field->message_type()) continue;
      if (!field->is_repeated()) messages.push_back(mirror.MutableMessage(message, field));
      for (int index = 0; field->is_repeated() && index < mirror.FieldSize(*message, field); ++index)
        messages.push_back(mirror.MutableRepeatedMessage(message, field, index));
    }
  }
  return messages;
}

/// One change to one field of one message.
class Change {
 public:
  Change(pb::Message& message, const Field* field, const Messages& donors, Random& random)
      : message_(&message), mirror_(*message.GetReflection()), field_(field), donors_(donors), random_(random) {}

  void apply() {
    if (one_in(12, random_)) {
      mirror_.ClearField(message_, field_);
      return;
    }
    if (!field_->is_repeated()) {
      put();
      return;
    }
    const int size = mirror_.FieldSize(*message_, field_);
    const auto some_index = [&] { return static_cast<int>(random_() % size); };
    const auto action = size == 0 ? 0 : random_() % 6;
    // A new element goes last, and then takes the place of another, or one other than the last goes.
    if (action != 1 && action != 2) put();
    if (action >= 1) mirror_.SwapElements(message_, field_, some_index(), mirror_.FieldSize(*message_, field_) - 1);
    if (action >= 2) mirror_.RemoveLast(message_, field_);
  }

 private:
  template <class Setter, class Number>
  void put(Setter add, Setter set, Number value) {
    (mirror_.*(field_->is_repeated() ? add : set))(message_, field_, value);
  }

  void put() {
    using Mirror = pb::Reflection;
    const int64_t integer = some_integer(random_);
    switch (field_->cpp_type()) {
      case Field::CPPTYPE_INT32: put(&Mirror::AddInt32, &Mirror::SetInt32, static_cast<int32_t>(integer)); break;
      case Field::CPPTYPE_UINT32: put(&Mirror::AddUInt32, &Mirror::SetUInt32, static_cast<uint32_t>(integer)); break;
      case Field::CPPTYPE_INT64: put(&Mirror::AddInt64, &Mirror::SetInt64, integer); break;
      case Field::CPPTYPE_UINT64: put(&Mirror::AddUInt64, &Mirror::SetUInt64, integer); break;
      case Field::CPPTYPE_FLOAT: put(&Mirror::AddFloat, &Mirror::SetFloat, some_real(random_)); break;
      case Field::CPPTYPE_DOUBLE: put(&Mirror::AddDouble, &Mirror::SetDouble, double{some_real(random_)}); break;
      case Field::CPPTYPE_BOOL: put(&Mirror::AddBool, &Mirror::SetBool, one_in(2, random_)); break;
      case Field::CPPTYPE_ENUM: put(&Mirror::AddEnum, &Mirror::SetEnum, some_enumerator()); break;
      case Field::CPPTYPE_STRING: put_text(); break;
      case Field::CPPTYPE_MESSAGE: put_message(); break;
    }
  }

  const pb::EnumValueDescriptor* some_enumerator() {
    return field_->enum_type()->value(static_cast<int>(random_() % field_->enum_type()->value_count()));
  }

  /// Null if there is none.
  const pb::Message* some_donor(const pb::Descriptor* type) {
    Messages alike = donors_;
    std::erase_if(alike, [&](const pb::Message* donor) { return donor->GetDescriptor() != type; });
    return alike.empty() ? nullptr : pick(alike, random_);
  }

  std::string text_in(const pb::Message& message, const Field* field) {
    if (!field->is_repeated()) return mirror_.GetString(message, field);
    const int size = mirror_.FieldSize(message, field);
    return size == 0 ? "" : mirror_.GetRepeatedString(message, field, static_cast<int>(random_() % size));
  }

  /// Names must match others, so most are taken from a like message: from this field, or as an input from an output.
  std::string some_text() {
    std::string text = text_in(*message_, field_);
    const bool holds_elements = text.size() % 4 == 0 && text.find('\0') != std::string::npos;
    if (holds_elements && !one_in(8, random_)) {
      mutate_elements(text, random_);
      return text;
    }
    const pb::Message* donor = some_donor(message_->GetDescriptor());
    if (!donor || one_in(4, random_)) return mutate_bytes(one_in(2, random_) ? text : "");
    std::vector<const Field*> fields = set_fields(*donor);
    std::erase_if(fields, [](const Field* field) { return field->cpp_type() != Field::CPPTYPE_STRING; });
    return text_in(*donor, fields.empty() || !field_->is_repeated() ? field_ : pick(fields, random_));
  }

  void put_text() {
    if (field_->is_repeated()) {
      mirror_.AddString(message_, field_, some_text());
    } else {
      mirror_.SetString(message_, field_, some_text());
    }
  }

  void put_message() {
    pb::Message* part =
        field_->is_repeated() ? mirror_.AddMessage(message_, field_) : mirror_.MutableMessage(message_, field_);
    if (const pb::Message* donor = some_donor(field_->message_type())) part->CopyFrom(*donor);
  }

  pb::Message* message_;
  const pb::Reflection& mirror_;
  const Field* field_;
  const Messages& donors_;
  Random& random_;
};

class Silence : public pb::io::ErrorCollector {
 public:
  void RecordError(int /*line*/, int /*column*/, absl::string_view /*message*/) override {}
};

/// Null if it is malformed.
std::unique_ptr<pb::Message> parse(const std::string& type, std::string_view input, Encoding encoding) {
  const pb::Descriptor* descriptor = pb::DescriptorPool::generated_pool()->FindMessageTypeByName(type);
  std::unique_ptr<pb::Message> message(pb::MessageFactory::generated_factory()->GetPrototype(descriptor)->New());
  Silence silence;
  pb::TextFormat::Parser parser;
  parser.RecordErrorsTo(&silence);
  parser.AllowUnknownField(true);
  const bool is_whole =
      encoding == Encoding::Text ? parser.MergeFromString(input, message.get()) : message->ParseFromString(input);
  return is_whole ? std::move(message) : nullptr;
}

size_t mutate_into(char* target, size_t most, std::string_view input, std::string_view donor, unsigned seed) {
  Random random(seed);
  return mutate(input, donor, random).copy(target, most);
}

}  // namespace

std::string mutate_bytes(std::string_view input) {
  constexpr size_t kGrowth = 32;
  std::string bytes(input);
  bytes.resize(input.size() + kGrowth);
  bytes.resize(LLVMFuzzerMutate(bytes.data(), input.size(), bytes.size()));
  return bytes;
}

void mutate_elements(std::string& bytes, Random& random) {
  const auto set = [&](auto value) {
    const size_t count = bytes.size() / sizeof value;
    if (count > 0) std::memcpy(&bytes[random() % count * sizeof value], &value, sizeof value);
  };
  switch (random() % 4) {
    case 0: set(some_real(random)); break;
    case 1: set(static_cast<int32_t>(some_integer(random))); break;
    default: set(some_integer(random));
  }
}

std::string mutate_message(const std::string& type, std::string_view input, std::string_view donor, Random& random,
                           Encoding from, Encoding to) {
  const std::unique_ptr<pb::Message> root = parse(type, input, from);
  if (!root || one_in(16, random)) return mutate_bytes(input);
  const std::unique_ptr<pb::Message> other = parse(type, donor, from);
  const Messages donors = other ? all_within(*other) : Messages();
  do {
    pb::Message& message = *pick(all_within(*root), random);
    const pb::Descriptor& descriptor = *message.GetDescriptor();
    if (descriptor.field_count() == 0) continue;
    const std::vector<const Field*> fields = set_fields(message);
    const Field* any_field = descriptor.field(static_cast<int>(random() % descriptor.field_count()));
    Change(message, fields.empty() || one_in(5, random) ? any_field : pick(fields, random), donors, random).apply();
  } while (one_in(3, random));

  std::string output;
  const bool is_written =
      to == Encoding::Text ? pb::TextFormat::PrintToString(*root, &output) : root->SerializeToString(&output);
  return is_written ? output : std::string(input);
}

}  // namespace tandem::fuzz

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t most, unsigned seed) {
  return tandem::fuzz::mutate_into(data, most, {data, size}, {data, size}, seed);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const char* data, size_t size, const char* donor, size_t donor_size,
                                            char* target, size_t most, unsigned seed) {
  return tandem::fuzz::mutate_into(target, most, {data, size}, {donor, donor_size}, seed);
}
// NOLINTEND(readability-identifier-naming)
