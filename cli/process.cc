#include "cli/process.h"

#include <mimalloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <exception>
#include <system_error>
#include <thread>

#include "cli/console.h"
#include "common/base/machine.h"
#include "common/base/text.h"

namespace fanjoin {
namespace {

std::atomic<bool> is_writing = false;

void AwaitSignals(sigset_t signals) {
  for (int signal = 0; sigwait(&signals, &signal) == 0;) {
    if (is_writing) {
      RequestStop();
      continue;
    }
    Log("stopped; run the same command again to continue");
    _exit(1);
  }
}

void HandleExhaustedMemory() {
#ifdef FANJOIN_MIMALLOC  // A sanitizer brings its own allocator, and its own report.
  static const std::string kMessage =
      "out of memory: the job needs more than the limit of " + FormatBytes(UsableMemory()) + "\n";
  const auto on_error = [](int error, void* /*context*/) {
    if (error != ENOMEM) std::abort();
    std::fputs(kMessage.c_str(), stderr);
    _exit(is_writing ? 1 : 2);
  };
  mi_register_error(on_error, nullptr);
#endif
}

// The standard library throws when the system refuses it a thread, on whichever thread asked.
void HandleRefusedThreads() {
  static const std::terminate_handler kUsual = std::set_terminate([] {
    try {
      if (const auto thrown = std::current_exception()) std::rethrow_exception(thrown);
    } catch (const std::system_error& error) {
      if (error.code() == std::errc::resource_unavailable_try_again) {
        std::fputs("cannot start a thread: lower --threads, or allow more memory or processes\n",
                   stderr);
        _exit(1);
      }
    } catch (...) {
    }
    kUsual();
  });
}

}  // namespace

void SetUpProcess() {
  HandleRefusedThreads();
  // These become errors of the write that caused them, which say more.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread(AwaitSignals, signals).detach();
  HandleExhaustedMemory();

  // A table may come in thousands of part files, and a coordinator may have a thousand workers.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

void SetWriting(bool writing) { is_writing = writing; }

}  // namespace fanjoin
