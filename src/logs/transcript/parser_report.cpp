#include "logs/transcript/parser_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "graph/strings.h"
#include "logs/reading/ascii.h"

namespace tandem::logs {
namespace {

std::string unquoted(std::string_view text) {
  text = trimmed(text);
  if (text.size() >= 2 && text.starts_with('"') && text.ends_with('"')) text = text.substr(1, text.size() - 2);
  return excerpt(text);
}

/// The same for `transformationMode` and `transformation_mode`.
std::string spelling_of(std::string_view identifier) {
  std::string spelling = lowered(identifier);
  std::erase(spelling, '_');
  return spelling;
}

std::vector<std::string> identifiers_in(std::string_view code) {
  const auto is_inside = [](char c) { return is_letter(c) || c == '_'; };
  std::vector<std::string> identifiers;
  for (const auto* at = code.begin(); at != code.end();) {
    const auto* start = std::find_if(at, code.end(), is_inside);
    at = std::find_if_not(start, code.end(), is_inside);
    identifiers.push_back(spelling_of({start, at}));
  }
  return identifiers;
}

/// An assertion has the form `condition && "sentence"`.
size_t start_of_sentence(std::string_view complaint) {
  return complaint.ends_with('"') ? complaint.rfind("&& \"") : kNone;
}

}  // namespace

void ParserReport::visit(std::string_view node, std::string_view op) {
  if (!complaint_.empty()) return;
  visited_node_ = excerpt(node);
  visited_op_ = excerpt(op);
}

void ParserReport::refuse(std::string_view node, std::string_view op, std::string_view output) {
  if (!op_.empty() && op_ != op) return;
  op_ = excerpt(op);
  if (node_.empty()) node_ = excerpt(node);
  if (output_.empty()) output_ = unquoted(output);
}

void ParserReport::fail_in(std::string_view function, std::string_view complaint) {
  constexpr std::string_view kImport = "import";
  is_in_dump_ = false;
  if (!complaint_.empty()) return;
  const bool is_of_op = function != "importInput" && function != "importModel" && !contains(function, "Fallback");
  if (op_.empty() && is_of_op && function.starts_with(kImport)) op_ = excerpt(function.substr(kImport.size()));
  complain(trimmed(complaint));
}

void ParserReport::complain(std::string_view complaint) {
  constexpr std::string_view kInvalid = "Invalid Node - ";
  complaint_ = excerpt(complaint);
  // This one only names the node, and the reason is on the line after it.
  const bool is_preface = complaint.starts_with(kInvalid);
  if (is_preface && node_.empty()) node_ = complaint_.substr(kInvalid.size());
  awaits_complaint_ = complaint.empty() || is_preface;
}

bool ParserReport::take(const Message& message) {
  std::string_view text = message.text;
  if (std::exchange(awaits_complaint_, false) && (complaint_.empty() || !message.is_tagged())) complain(text);
  if (!is_in_dump_) return false;
  // The dump's first line has the parser's file and line in front.
  if (const size_t place = text.find(".cpp:"); place != kNone)
    text.remove_prefix(std::min(text.find(' ', place), text.size()));
  text = trimmed(text);
  const std::string_view key = text.substr(0, text.find_first_of(": "));
  const bool is_field =
      text == "}" || std::ranges::all_of(key, [](char c) { return c == '_' || (c >= 'a' && c <= 'z'); });
  if (is_field) take_field(text);
  return is_field;
}

void ParserReport::take_field(std::string_view text) {
  constexpr size_t kMostAttributes = 100;
  if (text.ends_with('{') && depth_++ == 0 && attributes_.size() < kMostAttributes) attributes_.emplace_back();
  if (text == "}" && depth_ > 0) --depth_;
  const size_t colon = text.find(':');
  if (colon == kNone) return;
  const std::string_view key = text.substr(0, colon);
  std::string value = unquoted(text.substr(colon + 1));
  if (depth_ == 0 && key == "name")
    node_ = std::move(value);
  else if (depth_ == 0 && key == "op_type")
    op_ = std::move(value);
  else if (depth_ == 1 && key == "name")
    attributes_.back().name = std::move(value);
  else if (depth_ == 1 && (key == "s" || key == "i" || key == "f"))
    attributes_.back().value = std::move(value);
}

// The parser names its variables after the attributes, or after their last words.
std::vector<ParserReport::Attribute> ParserReport::attributes_at_fault() const {
  constexpr size_t kShortestEnding = 8;
  const std::string_view complaint = complaint_;
  std::vector<Attribute> named;
  for (const std::string_view code : {complaint.substr(0, start_of_sentence(complaint)), complaint}) {
    const std::vector<std::string> identifiers = identifiers_in(code);
    std::ranges::copy_if(attributes_, std::back_inserter(named), [&](const Attribute& attribute) {
      const std::string name = spelling_of(attribute.name);
      return !name.empty() && std::ranges::any_of(identifiers, [&](const std::string& identifier) {
        return identifier == name || (identifier.size() >= kShortestEnding && name.ends_with(identifier));
      });
    });
    if (!named.empty()) break;
  }
  return named;
}

void ParserReport::describe(Cause& cause) const {
  cause.op = op_;
  cause.node = node_.empty() && op_ == visited_op_ ? visited_node_ : node_;
  cause.output = output_;
  std::string subject = "the model";
  if (!cause.node.empty()) {
    subject = fmt::format("the node '{}'{}", cause.node, op_.empty() ? "" : fmt::format(" ({})", op_));
  } else if (!op_.empty()) {
    subject =
        fmt::format("a node of the op {}{}", op_, output_.empty() ? "" : fmt::format(" that writes '{}'", output_));
  }
  for (const auto& [name, value] : attributes_at_fault()) {
    subject += fmt::format("{} {}{}", cause.attributes.empty() ? ", for its" : " and", name,
                           value.empty() ? "" : " = " + value);
    cause.attributes.push_back(name);
  }
  const size_t sentence = start_of_sentence(complaint_);
  const std::string words =
      sentence == kNone ? complaint_ : unquoted(std::string_view(complaint_).substr(sentence + 2));
  cause.message = fmt::format("TensorRT's ONNX parser refuses {}{}", subject, words.empty() ? "." : ": " + words);
}

}  // namespace tandem::logs
