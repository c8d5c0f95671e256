// Mode `count` by a hook: adds each call to the counter of its caller and callee.
#pragma once

#include "agent/hooks/thread_hooks.h"
#include "agent/stack_reader.h"
#include "introspection/recent_cache.h"
#include "profiler/core/hash_table.h"

namespace perilune::agent {

class CallCounting {
 public:
  CallCounting(profiler::Engine& profiler, FunctionIds& ids, StackReader& stack, ThreadHooks& hooks,
               lua_State* main)
      : profiler_(profiler), ids_(ids), stack_(stack), hooks_(hooks), main_(main) {}

  // Notes the calls that `L` is in already.
  void begin(lua_State* L) noexcept;
  void count(lua_State* L, lua_Debug& event) noexcept;
  // Any block that is freed may be a closure or a call record.
  void forget(const void* block, std::size_t size) noexcept;

 private:
  struct RecentFunction {
    const void* value = nullptr;  // As `lua_topointer` gives it.
    profiler::FunctionId id = profiler::FunctionId::None;
    bool resumes = false;
    bool compiles = false;
  };
  struct RecentEdge {
    std::uint64_t key = 0;
    profiler::CallCounter* counter = nullptr;
  };

  RecentFunction function_of(lua_State* L, lua_Debug& frame);
  profiler::FunctionId caller_of(lua_State* L);
  void note_compiling(lua_State* L, lua_Debug& call);
  // Returns the function that the frame had before, if that is known.
  profiler::FunctionId note_frame(const lua_Debug& frame, profiler::FunctionId id);

  profiler::Engine& profiler_;
  FunctionIds& ids_;
  StackReader& stack_;
  ThreadHooks& hooks_;
  lua_State* const main_;
  introspection::RecentCache<RecentFunction, 4096> functions_;
  introspection::RecentCache<RecentEdge, 4096> edges_;
  // From 5.4 a tail call has replaced its caller before the hook hears of it. So this has the
  // function that last entered each frame, by the word that `lua_getstack` tells frames apart by.
  profiler::HashMap<std::uintptr_t, profiler::FunctionId> frames_;
};

}  // namespace perilune::agent
