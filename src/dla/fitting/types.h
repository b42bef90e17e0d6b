#pragma once

#include "dla/fitting/draft.h"

namespace tandem::dla {

/// Replaces each element type that the parser refuses, in the inputs and outputs too unless they must be kept.
void narrow_types(Draft& draft, const Goal& goal);

}  // namespace tandem::dla
