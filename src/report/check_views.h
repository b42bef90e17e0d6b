#pragma once

#include <span>
#include <string>

#include "report/text.h"
#include "tandem/check.h"

namespace tandem::report {

/// The verdict, its root causes, the subgraphs and the next command. Unless `is_verbose`, it is cut to one screen.
std::string check_text(const CheckResult& result, bool is_verbose, Ink ink = {});

/// The object that docs/check.md describes.
std::string check_json(const CheckResult& result);

// The parts of that text that other reports share.

std::string title_line(const CheckResult& result);

/// "2 DLA subgraphs with 98% of the MACs; 15 layers on the GPU".
std::string verdict_summary(const CheckResult& result);

/// Their sum, as in "549.2 KiB".
std::string bytes_of(const std::vector<Crossing>& crossings);

/// How many nodes are uncertain, and which JetPack would parse the model. A line each, where that applies.
std::string caveat_lines(const CheckResult& result, Ink ink);

/// Empty if no records were given.
std::string learning_text(const CheckResult& result);

/// Empty if there is no cache.
std::string cache_text(const CheckResult& result);

/// With the estimate and the cache, if there are those.
std::string verdict_lines(const CheckResult& result, Ink ink);

/// As many causes as fit in `room` lines, but at least one, and the ids of the others.
std::string causes_text(std::string_view title, std::span<const Problem> problems, size_t room, bool is_verbose,
                        Ink ink);

}  // namespace tandem::report
