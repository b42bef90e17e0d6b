#pragma once

#include <string_view>
#include <vector>

#include "logs/transcript/log_line.h"

namespace tandem::logs {

/// trtexec's table of --dumpProfile.
class ProfileTable {
 public:
  void open();
  /// True if the message was a row of it.
  bool take(std::string_view text);

  std::vector<LoggedLayer> layers;

 private:
  void take_headings(std::string_view text);

  bool is_open_ = false;
  size_t numbers_ = 0;  ///< In each row. None before the headings.
  bool has_name_first_ = false;
  Allowance allowance_;
};

}  // namespace tandem::logs
