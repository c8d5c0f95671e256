#include "tools/perilune/interrupts.h"

#include <atomic>
#include <csignal>

#include "profiler/system/fatal_signals.h"
#include "vm/auxlib/errors.h"
#include "vm/interpreter/hooks.h"

namespace perilune {
namespace {

// A signal handler has no other way to find it.
std::atomic<Thread*> interruptible = nullptr;

// Without SA_RESTART, so that a script that is waiting in a system call stops waiting.
void route_signal_to(void (*handler)(int)) {
  struct sigaction action = {};
  action.sa_handler = handler;
  sigaction(SIGINT, &action, nullptr);
}

}  // namespace

void accept_interrupt(Thread& thread) {
  interruptible = &thread;
  route_signal_to([](int /*signal*/) {
    refuse_interrupts();
    hook_next_event(*interruptible, [](lua_State* L, lua_Debug* /*event*/) {
      set_hook(Thread::of(L), nullptr, 0, 0);
      library_error(L, "interrupted!");
    });
  });
}

void refuse_interrupts() { route_signal_to(profiler::default_signal_action()); }

}  // namespace perilune
