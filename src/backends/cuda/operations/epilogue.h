#pragma once

#include <string>

#include "backends/cuda/kernels/convolution.h"
#include "backends/cuda/operations/context.h"

namespace tandem::cuda {

/// The output and the residual, if there is one, as [image, pixel, channel].
std::vector<View> finished_views(const Epilogue& epilogue, const View& output);

/// Whether the destination is plain, for sums over elements of this type.
bool is_plain(const Epilogue& epilogue, const View& output, DataType type);
/// Whether the activation is more than a plain destination's bounds can say.
bool is_curved(ScalarFunction activation, const View& output);

/// For images, in packs of `width` channels.
Destination destination_of(Context& context, Routine& routine, const Epilogue& epilogue, const View& output, int width);

/// Adds a launch that applies the epilogue, if it does anything, to a dense output with `channels` innermost.
void append_epilogue(Context& context, Routine& routine, Epilogue epilogue, View output, int64_t channels);

/// For the tuner's keys.
std::string signature(const Epilogue& epilogue);

}  // namespace tandem::cuda
