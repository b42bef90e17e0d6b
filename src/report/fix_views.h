#pragma once

#include <string>
#include <vector>

#include "report/text.h"
#include "tandem/fix.h"

namespace tandem::report {

/// Before and after, the rewrites, the proof, what remains, and the command for the board.
std::string fix_text(const FixResult& result, bool is_verbose, Ink ink = {});

/// By all rewrites together. It is negative if they save work.
double added_macs(const FixResult& result);

/// The object that docs/fix.md describes.
std::string fix_json(const FixResult& result);

// The parts of the text that the page shares.

/// Rows of a title, the figure before and the figure after.
std::vector<std::vector<std::string>> before_and_after(const FixResult& result);

std::string rewrites_title(const FixResult& result);

/// "2 nodes, +1.2 M MACs", or nothing.
std::string facts_of(const AppliedRewrite& rewrite, Ink ink);

/// The tensor, what it was, what it is, and the order of its elements.
std::vector<std::string> cells_of(const IoChange& change);

/// What running both models showed.
std::string proof(const FixResult& result);

}  // namespace tandem::report
