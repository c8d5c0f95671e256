// A state's stack as the profiler sees it: the running coroutine, on top of those that resumed it.
#pragma once

#include <climits>
#include <span>
#include <vector>

#include "agent/names/function_ids.h"
#include "profiler/core/hash_table.h"
#include "profiler/engine/engine.h"

namespace perilune::agent {

// The line that a function had reached when it allocated. By the time that its stack can be read,
// it has gone on to the next instruction, which may be on another line.
struct LineHint {
  lua_State* thread = nullptr;
  int defined_at = 0;
  int line = 0;
  // Some Luas don't note where they are when they make a table, and the source has to tell.
  enum class Table : std::uint8_t { No, Maybe, Yes } table = Table::No;
};

// Which stack is meant, where that is not simply the present one.
struct Viewpoint {
  lua_State* thread = nullptr;  // The running one. If it is null, there is no stack at all.
  bool is_sample = false;       // Otherwise the program has called the profiler.
  bool skips_top_frame = false;
  bool skips_thread = false;
  profiler::FunctionId on_top = profiler::FunctionId::None;  // One more frame, of the VM's own.
  LineHint hint{};
};

class StackReader {
 public:
  StackReader(profiler::Engine& profiler, FunctionIds& ids) : profiler_(profiler), ids_(ids) {}

  // `others` are threads that may be active, in case C code has resumed them.
  void walk(profiler::StackWalk& walk, const Viewpoint& view, lua_State* main,
            std::span<lua_State* const> others) noexcept;
  // The innermost function below the top frame, or the root.
  profiler::FunctionId caller(lua_State* L, lua_State* main, std::span<lua_State* const> others);
  // The machine code of the C function on top, or null.
  [[nodiscard]] static const void* running_c_function(const Viewpoint& view);

  // Before Lua 5.4 nothing is told when an error ends a call. So a zone that lasts for the call
  // that `L` is in, of the agent's own function `zone`, is closed once that is seen to be gone.
  void bind_zone_to_call(lua_State* L, profiler::ZoneToken zone, int depth);
  void unbind_zone(lua_State* L, profiler::ZoneToken zone);
  // Those at `depth` or deeper have ended in any case.
  void close_ended_zones(lua_State* L, int depth = INT_MAX);

  void forget_thread(lua_State* L);
  // After a very deep stack, no safe point should be asked for, for a while.
  [[nodiscard]] bool is_resting();
  void forget_outer_frames() { main_outer_.good_until = coroutine_outer_.good_until = 0; }
  void forget_all_threads();

 private:
  struct BoundZone {
    profiler::ZoneToken token;
    int depth;
  };
  // Only a thread that opens zones has one.
  struct ThreadRecord {
    profiler::Coroutine* coroutine = nullptr;
    std::vector<BoundZone> zones;
  };
  // The outermost frames of a deep stack, as they were last read.
  struct OuterFrames {
    lua_State* thread = nullptr;
    int depth = 0;
    int least_depth = 0;  // A shallower stack is taken for another one.
    profiler::Nanoseconds good_until = 0;
    profiler::Nanoseconds spare_from = 0;  // Another reading before this calls for a long rest.
    std::vector<profiler::FunctionId> functions{};  // Outermost first.
    bool ends_in_tail_calls = false;

    [[nodiscard]] bool holds_for(lua_State* L, profiler::Nanoseconds now) const;
    bool gives_up_on(lua_State* L);
  };

  void find_chain(lua_State* L, lua_State* main, std::span<lua_State* const> others);
  profiler::Coroutine* coroutine_of(lua_State* L, bool may_open_zone);
  bool walk_thread(profiler::StackWalk& walk, const Viewpoint& view, lua_State* L,
                   OuterFrames& outer);
  [[nodiscard]] int line_of(profiler::FunctionId id, lua_State* L, lua_Debug& frame,
                            const LineHint& hint) const;
  int rough_depth(lua_State* L, OuterFrames& outer);
  void read_outer_frames(lua_State* L, int depth, profiler::Nanoseconds began, OuterFrames& outer);
  void rest_after(profiler::Nanoseconds reading, profiler::Nanoseconds most);

  profiler::Engine& profiler_;
  FunctionIds& ids_;
  std::vector<lua_State*> chain_;  // Outermost first.
  profiler::HashMap<lua_State*, ThreadRecord> threads_;
  std::size_t next_sweep_ = 0;
  profiler::Coroutine* plain_coroutine_ = nullptr;  // Stands for any that has no zones.
  OuterFrames main_outer_, coroutine_outer_;
  int cost_ = 0;  // Of the present walk: the sum of the squares of its threads' depths.
  profiler::Nanoseconds rest_until_ = 0;
};

}  // namespace perilune::agent
