#pragma once

#include "dla/fitting/boundary.h"

namespace tandem::dla {

/// Moves each region of other ranks and layouts to NCHW images, if it then fits the DLA better or as well and faster.
void fit_layouts(Draft& draft, const IoFreedom& freedom, const Goal& goal);

}  // namespace tandem::dla
