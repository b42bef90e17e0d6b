#include "tandem/interruption.h"

#include "system/cleanup.h"

namespace tandem {

void abandon_work() { Cleanup::run_all(); }

}  // namespace tandem
