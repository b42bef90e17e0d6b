#include "formats/protobuf_file.h"

#include <fcntl.h>
#include <google/protobuf/io/zero_copy_stream_impl.h>
#include <google/protobuf/message.h>
#include <google/protobuf/wire_format_lite.h>

#include <algorithm>
#include <fstream>

#include "graph/errors.h"
#include "graph/host_memory.h"
#include "system/files.h"

namespace tandem {
namespace {

namespace pb = google::protobuf;
using Wire = pb::internal::WireFormatLite;

// docs/limits.md states these.
constexpr size_t kLargestFile = std::numeric_limits<int32_t>::max();
constexpr size_t kMostParts = 20'000'000;

/// The messages and strings in a file, however deep.
class Parts {
 public:
  /// Stops where the bytes are malformed, which is the parser's to report.
  // NOLINTNEXTLINE(misc-no-recursion): bounded by the stream's limit, which is the parser's.
  bool count_in(pb::io::CodedInputStream& stream, const pb::Descriptor& type) {
    while (const uint32_t tag = stream.ReadTag()) {
      const bool is_part = Wire::GetTagWireType(tag) == Wire::WIRETYPE_LENGTH_DELIMITED;
      if (is_part) add(1);
      const pb::FieldDescriptor* field = is_part ? type.FindFieldByNumber(Wire::GetTagFieldNumber(tag)) : nullptr;
      if (!field || !field->message_type()) {
        if (!Wire::SkipField(&stream, tag)) return false;
        continue;
      }
      int length = 0;
      if (!stream.ReadVarintSizeAsInt(&length)) return false;
      const auto [outer_limit, levels_left] = stream.IncrementRecursionDepthAndPushLimit(length);
      if (levels_left < 0) {
        refuse(
            "its messages nest past protobuf's limit of 100, as over 30 control-flow bodies in one another do. "
            "Export it with fewer.");
      }
      if (!count_in(stream, *field->message_type()) || !stream.DecrementRecursionDepthAndPopLimit(outer_limit))
        return false;
    }
    return true;
  }

  void add(size_t count) {
    count_ += count;
    if (count_ > kMostParts)
      refuse("it has more than {} messages and strings, which is the limit. Split the model.", kMostParts);
  }

  void require_room(size_t file_size) const {
    constexpr size_t kBytesOfPart = 256;
    require_memory("the file", file_size + count_ * kBytesOfPart, free_host_memory());
  }

 private:
  size_t count_ = 0;
};

void require_room(pb::io::ZeroCopyInputStream& source, size_t size, const pb::Message& message) {
  pb::io::CodedInputStream stream(&source);
  Parts parts;
  parts.count_in(stream, *message.GetDescriptor());
  parts.require_room(size);
}

}  // namespace

bool parse_protobuf_file(const std::filesystem::path& path, pb::Message& message, std::string_view next_step) {
  const size_t size = size_of_file(path);
  if (size > kLargestFile) invalid("the file has {} bytes, past protobuf's limit of 2 GiB. {}", size, next_step);
  // Unlike a stream of the standard library, this one seeks past the weights.
  pb::io::FileInputStream source(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  source.SetCloseOnDelete(true);
  require_room(source, size, message);
  std::ifstream file(path, std::ios::binary);
  return message.ParseFromIstream(&file);
}

bool parse_protobuf(std::string_view bytes, pb::Message& message) {
  if (bytes.size() > kLargestFile) return false;
  pb::io::ArrayInputStream source(bytes.data(), static_cast<int>(bytes.size()));
  require_room(source, bytes.size(), message);
  return message.ParseFromString(bytes);
}

void require_room_for_protobuf_text(std::string_view text) {
  Parts parts;
  // A part opens with a bracket, or is a string behind a colon or a comma.
  parts.add(std::ranges::count_if(text, [](char c) { return c == '{' || c == '<' || c == ':' || c == ','; }));
  parts.require_room(text.size());
}

}  // namespace tandem
