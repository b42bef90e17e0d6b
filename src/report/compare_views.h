#pragma once

#include "report/text.h"
#include "tandem/compare.h"

namespace tandem::report {

/// The outputs, the worst layers or, if `is_verbose`, all, and the advice.
std::string compare_text(const CompareResult& result, bool is_verbose, Ink ink = {});

/// The object that docs/compare.md describes.
std::string compare_json(const CompareResult& result);

/// "every output reaches a cosine of 0.99 on 8 samples", or that one does not.
std::string outcome_of(const CompareResult& result, Ink ink);

/// Its cosine, its signal to noise, its largest error and its name.
std::vector<std::string> cells_of(const OutputAccuracy& output);

/// "38.5", or "exact".
std::string decibels(double ratio);

struct Advice {
  std::string text;
  std::string command;  ///< For a POSIX shell, or empty.
};

/// What is wrong and what to do about it, the most urgent first.
std::vector<Advice> advice_for(const CompareResult& result);

/// trtexec's flags for the layers to keep in FP16. Empty if the search did not run or did not reach its goal.
std::string precision_flags(const CompareResult& result);

}  // namespace tandem::report
