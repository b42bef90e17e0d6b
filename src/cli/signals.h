#pragma once

namespace tandem::cli {

/// From here on Ctrl-C, SIGTERM and SIGHUP clean up before they end the program, and a file that grows past the
/// system's limit is an error like a full disk.
void handle_signals();

/// Never returns once such a signal has come. A child that got it too has failed, and that is not worth a message.
void yield_to_interruption();

}  // namespace tandem::cli
