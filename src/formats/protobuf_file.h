#pragma once

#include <filesystem>
#include <string_view>

namespace google::protobuf {
class Message;
}

// An empty message takes two bytes in a file and hundreds in memory, so a file's parts are counted before it is parsed.
// Errors give the cause alone.
namespace tandem {

/// False if the file is no such message. Throws if it is past a limit or too large for the memory.
/// `next_step` is for a file that is too long.
bool parse_protobuf_file(const std::filesystem::path& path, google::protobuf::Message& message,
                         std::string_view next_step);

/// The same for a message in memory.
bool parse_protobuf(std::string_view bytes, google::protobuf::Message& message);

/// Throws if this, in protobuf's text format, is past a limit or too large for the memory.
void require_room_for_protobuf_text(std::string_view text);

}  // namespace tandem
