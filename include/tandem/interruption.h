#pragma once

namespace tandem {

/// For a program that is about to end in the middle of a call, as on Ctrl-C: ends the processes that tandem started,
/// and removes its temporary folders. Calls that use either never return after it. It is no signal handler; call it on
/// a thread of its own.
void abandon_work();

}  // namespace tandem
