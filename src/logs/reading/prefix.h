#pragma once

#include <string>
#include <string_view>

namespace tandem::logs {

inline constexpr size_t kLongestPrefix = 200;

/// What docker, syslog or ROS puts before each line. It is learnt from the lines whose own start is unmistakable, so
/// that it also comes off those that have no header.
class Prefix {
 public:
  std::string_view take_off(std::string_view line);

 private:
  std::string last_;
};

}  // namespace tandem::logs
