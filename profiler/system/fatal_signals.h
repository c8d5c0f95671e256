// Lets another thread do some last work before a signal ends the process as it would have.
//
// A handler can do next to nothing safely, and the program may be blocked in a call for good. So
// the handler wakes a waiting thread, and holds the thread that it landed on. The process then dies
// of the signal when the work is done, or after four seconds, or at a second signal.
//
// The held thread may have a lock that the work needs, such as one of `malloc`'s. So after a second
// it goes on, as far as its next `stop_if_dying`.
#pragma once

#include "profiler/system/clocks.h"

namespace perilune::profiler {

// A signal that follows another so soon is part of the same request. `timeout` signals a process
// and then its group, and systemd may send SIGHUP after SIGTERM.
inline constexpr Nanoseconds kTimeForEchoes = kSecond / 10;

// Catches the signals that are sent to end a process, and SIGPIPE, where they have their default
// action. Calls must not overlap.
void catch_fatal_signals(void (*last_work)());

// Use it in place of SIG_DFL for one of those signals. Safe in a signal handler.
void (*default_signal_action())(int);

// Never returns if such a signal has come, so that the program does nothing more.
void stop_if_dying();

}  // namespace perilune::profiler
