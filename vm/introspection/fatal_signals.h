// Last words: lets another thread do some work before a signal ends the process as it would have.
//
// A handler can do next to nothing safely, and the program may be blocked in a call for good. So
// the handler wakes a waiting thread, and holds the program still while that one works.
#pragma once

namespace perilune::introspection {

// Catches SIGTERM, SIGINT and SIGHUP where they have their default action. Calls must not overlap.
void catch_fatal_signals(void (*last_work)());

// Use it in place of SIG_DFL for one of those signals. Safe in a signal handler.
void (*default_signal_action())(int);

}  // namespace perilune::introspection
