#pragma once

#include "dla/fitting/fit.h"
#include "tandem/fix.h"

// What fitting did, in the terms of the public API.
namespace tandem {

/// One entry for each rewrite that was used, in the manual's order.
std::vector<AppliedRewrite> applied_rewrites(const std::vector<dla::Edit>& edits);

/// Between the model as its file has it and the parts.
std::vector<IoChange> io_changes(const Graph& declared, const dla::Fitted& fitted);

/// The options that might take the body further, and what the parser minds in the other parts.
std::vector<std::string> notes_on(const FixResult& result, const dla::Fitted& fitted, const dla::Target& target);

}  // namespace tandem
