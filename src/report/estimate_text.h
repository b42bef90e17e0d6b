#pragma once

#include <string>

#include "tandem/check.h"

namespace tandem::report {

/// The estimated times and whether the DLA is worth it, in whole lines. Empty if there is no estimate.
std::string estimate_text(const CheckResult& result);

/// Two digits, which is more than the estimate can promise.
std::string rough(double value);

}  // namespace tandem::report
