#include "tandem/interruption.h"

#include "formats/cleanup.h"

namespace tandem {

void abandon_work() { Cleanup::run_all(); }

}  // namespace tandem
