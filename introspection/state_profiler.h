// The profiler of one Lua state, as the modules and the host API see it.
//
// The rest is a collector's to supply: it derives from this class to feed the profiler from its
// Lua, and defines the functions that are marked so. A state gets one when it is first needed, so a
// state that is never profiled pays nothing.
#pragma once

#include <exception>
#include <string>
#include <utility>

#include "introspection/lent_frame.h"
#include "introspection/lua_api.h"
#include "profiler/core/flags.h"
#include "profiler/session/session.h"

namespace perilune::introspection {

// Why a collector can't profile a state at all.
struct Unservable : std::exception {
  explicit Unservable(const char* why) : reason(why) {}
  const char* reason;
};

class StateProfiler : public profiler::SessionRuntime, protected profiler::StateListener {
 public:
  // The collector defines these three. `L` is the calling thread of the state. `find` gives null if
  // the state has no profiler yet; `of` makes one, or throws `bad_alloc` or `Unservable`.
  static StateProfiler* find(lua_State* L);
  static StateProfiler& of(lua_State* L);
  static StateProfiler* find_from_any_thread(lua_State* L);

  profiler::Session& session() { return session_; }
  profiler::Engine& profiler() { return session_.engine(); }
  profiler::Metrics& metrics() { return session_.metrics(); }

  // Null for the main thread, or if there is no memory.
  virtual profiler::Coroutine* coroutine_of(lua_State* thread) = 0;
  // `lua_pcall` with one argument and all results, in which no hook or finalizer runs.
  virtual int call_unseen(lua_State* L) = 0;

  // These keep things for a host to read.
  const char* lend(std::string text) { return (lent_text_ = std::move(text)).c_str(); }
  LentFrame& lent_frame() { return lent_frame_; }

 protected:
  explicit StateProfiler(profiler::Setup setup) : session_(*this, std::move(setup)) {
    profiler().add_listener(*this);
  }

 private:
  profiler::Session session_;
  std::string lent_text_;
  LentFrame lent_frame_;
};

// The collector defines these too. The mode is that of a profile whose options name none.
[[noreturn]] void raise_out_of_memory(lua_State* L);
profiler::Mode default_mode();

// What the flags ask for, with that mode: none if they turn profiling off, or leave it so.
absl::StatusOr<std::optional<profiler::Config>> config_of(const profiler::Flags& flags);

// For a new state: starts the profile that PERILUNE_OPTIONS asks for, if any. A mistake in it is
// reported on stderr, and the host goes on unprofiled.
void start_from_environment(lua_State* L) noexcept;

}  // namespace perilune::introspection
