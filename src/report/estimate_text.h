#pragma once

#include <string>

#include "tandem/check.h"

namespace tandem::report {

/// The estimated times and whether the DLA is worth it, in whole lines. Empty if there is no estimate.
std::string estimate_text(const CheckResult& result);

/// Whether the DLA is worth it, for an estimate that has something on it.
std::string judgement(const Estimate& estimate, Precision precision);

/// "usually within a factor of 1.7".
std::string error_words(const Estimate& estimate);

/// Two digits, which is more than the estimate can promise.
std::string rough(double value);

}  // namespace tandem::report
