#pragma once

#include "backends/backend.h"

namespace tandem::cpu {

/// The vector instructions that the kernels are compiled for. Portable is NEON on Arm and SSE2 on x86.
enum class InstructionSet : uint8_t { Portable, Avx2, Avx512 };

/// The widest that this processor has. It has those before it too.
InstructionSet widest_instruction_set();

/// How many processors this process may use.
int processor_count();

/// Computes in float32. With 0 threads it takes one for each of those processors.
std::unique_ptr<Backend> make_backend(int threads = 0, InstructionSet instructions = widest_instruction_set());

}  // namespace tandem::cpu
