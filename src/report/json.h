#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

// A heavy header: only the files that write JSON include it.
namespace tandem::report {

using Json = nlohmann::ordered_json;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

inline Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

inline Json json_of(const std::filesystem::path& path) { return path.string(); }

/// `json_of` may be a set of overloads.
template <class T>
Json list_of(const std::vector<T>& items, Json (*json_of)(const std::type_identity_t<T>&)) {
  Json list = Json::array();
  for (const T& item : items) list.push_back(json_of(item));
  return list;
}

/// Names come from users' files and need not be UTF-8; such bytes become U+FFFD.
inline std::string serialized(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace tandem::report
