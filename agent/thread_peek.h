// Reads a state's stacks for those who can't wait for a safe point, or who want every coroutine.
#pragma once

#include <span>

#include "agent/names/function_ids.h"
#include "profiler/engine/peeked_stack.h"

namespace perilune::agent {

// From any thread: the stacks of those threads that are active, the last one's innermost.
// `threads` is called apart, as all the reading is, so that a fault does no harm.
profiler::PeekedStack peek_active_threads(lua_State* main,
                                          absl::FunctionRef<std::span<lua_State* const>()> threads,
                                          const FunctionIds& ids);

// At a safe point of `L`: visits the other threads that a few milliseconds' search finds. False if
// it may have missed some.
bool find_threads(lua_State* L, lua_State* main,
                  absl::FunctionRef<void(lua_State*)> visit) noexcept;

// For `perilune-attach --stacks`. The first is for a safe point of the running thread `L`, and
// looks for coroutines only as long as the program can spare. The second is for any other system
// thread.
std::string describe_threads(lua_State* L, lua_State* main, const FunctionIds& ids);
std::string describe_threads_from_outside(lua_State* main, const FunctionIds& ids);

}  // namespace perilune::agent
