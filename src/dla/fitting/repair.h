#pragma once

#include "dla/fitting/draft.h"

namespace tandem::dla {

/// Replaces each node that the target refuses with the fastest patch that it takes, and then merges what it can.
void repair(Draft& draft, const Goal& goal);

}  // namespace tandem::dla
