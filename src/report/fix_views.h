#pragma once

#include <string>

#include "report/text.h"
#include "tandem/fix.h"

namespace tandem::report {

/// Before and after, the rewrites, the proof, what remains, and the command for the board.
std::string fix_text(const FixResult& result, bool is_verbose, Ink ink = {});

/// By all rewrites together. It is negative if they save work.
double added_macs(const FixResult& result);

/// The object that docs/fix.md describes.
std::string fix_json(const FixResult& result);

}  // namespace tandem::report
