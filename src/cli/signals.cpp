#include "cli/signals.h"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <thread>

#include "tandem/interruption.h"

namespace tandem::cli {
namespace {

std::atomic<int> received;
sem_t arrival;

void take(int signal) {
  received = signal;
  sem_post(&arrival);
}

/// Dying of the signal, not exiting, is what tells a shell to leave its loop too.
void end_on_arrival() {
  TEMP_FAILURE_RETRY(sem_wait(&arrival));
  abandon_work();
  // Frames that `infer` has finished are kept, unless another thread is stuck in writing them.
  if (ftrylockfile(stdout) == 0) std::fflush(stdout);
  if (received == SIGINT) std::fputs(isatty(STDERR_FILENO) == 1 ? "\r\033[KInterrupted.\n" : "Interrupted.\n", stderr);
  std::raise(received);
}

}  // namespace

void handle_signals() {
  std::signal(SIGXFSZ, SIG_IGN);
  sem_init(&arrival, 0, 0);
  std::thread(end_on_arrival).detach();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    // What nohup or a shell's & has turned off stays off.
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler == SIG_IGN) continue;
    action.sa_handler = take;
    action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
    sigaction(signal, &action, nullptr);
  }
}

void yield_to_interruption() {
  while (received != 0) pause();
}

}  // namespace tandem::cli
