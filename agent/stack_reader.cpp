#include "agent/stack_reader.h"

#include <algorithm>

#include "agent/frames.h"

namespace perilune::agent {
namespace {

using profiler::FunctionId;

// `lua_getstack` counts its way to each level, so a whole stack costs the square of its depth. A
// deeper one keeps its two ends, and its outer frames are read only so often as takes 2% of the
// time.
constexpr int kMostWholeLevels = 200;
constexpr int kInnerLevels = 32;
constexpr int kOuterLevels = 64, kFewestOuterLevels = 8;
constexpr int kMostStepsToOuterLevels = kOuterLevels * 10'000;
// Coroutines that resume each other share what one whole stack may cost. After that, a sample reads
// only the shallow ones and the main thread.
constexpr int kMostCostOfCoroutines = kMostWholeLevels * kMostWholeLevels;
// Only to find the bottom of a deeper one takes longer than the recursion itself. Lua 5.1 can't go
// so deep, and finds its levels of tail calls at once.
constexpr int kMostLevelsWithOuter = 100'000;
constexpr int kTimePerTimeReading = 50;
constexpr int kTimePerTimeRereading = 10;
constexpr int kMostLevelsChecked = 2000;

// Even to set a hook, Lua may go through every frame. So a very deep stack is sampled less often.
// Whatever runs during a rest is only guessed at, so it is short where the outer frames are known.
constexpr profiler::Nanoseconds kRestPerLevel = 200;
constexpr profiler::Nanoseconds kRestPerLevelRead = 1000;
constexpr profiler::Nanoseconds kShortestRest = 1'000'000;

bool contains(const std::vector<lua_State*>& threads, lua_State* L) {
  return std::ranges::find(threads, L) != threads.end();
}

// Stands for the frames of a coroutine, and of any left out just before it.
bool leave_out_thread(profiler::StackWalk& walk) {
  const auto& entries = walk.entries();
  return (!entries.empty() && entries.back().function == FunctionId::Truncated) ||
         walk.add_frame(FunctionId::Truncated, UINT32_MAX, 0);
}

}  // namespace

void StackReader::find_chain(lua_State* L, lua_State* main, std::span<lua_State* const> others) {
  chain_.assign(1, main);
  const auto add_from = [&](lua_State* thread) {
    while (thread != nullptr && thread != L && !contains(chain_, thread) && is_active(thread)) {
      chain_.push_back(thread);
      thread = coroutine_of_top_call(thread);
    }
  };
  if (L == main) return;
  add_from(coroutine_of_top_call(main));
  for (lua_State* other : others) add_from(other);
  if (L != nullptr) chain_.push_back(L);
}

void StackReader::walk(profiler::StackWalk& walk, const Viewpoint& view, lua_State* main,
                       std::span<lua_State* const> others) noexcept try {
  if (view.thread == nullptr) return;
  find_chain(view.thread, main, others);
  cost_ = 0;
  const Viewpoint from_resumer{.is_sample = view.is_sample};
  for (std::size_t index = chain_.size(); index-- > 0;) {
    lua_State* const L = chain_[index];
    if (L == view.thread && view.skips_thread && L != main) continue;
    const bool may_open_zone = L == view.thread && !view.is_sample;
    if (!walk.begin_coroutine(L == main ? &profiler_.main_coroutine()
                                        : coroutine_of(L, may_open_zone))) {
      return;
    }
    const bool is_left_out =
        view.is_sample && L != main && cost_ >= kMostCostOfCoroutines && has_level(L, kInnerLevels);
    const bool wants_more = is_left_out
                                ? leave_out_thread(walk)
                                : walk_thread(walk, L == view.thread ? view : from_resumer, L,
                                              L == main ? main_outer_ : coroutine_outer_);
    if (!wants_more) return;
  }
} catch (const std::bad_alloc&) {
  profiler_.note_lack_of_memory();
}

bool StackReader::walk_thread(profiler::StackWalk& walk, const Viewpoint& view, lua_State* L,
                              OuterFrames& outer) {
  if (view.skips_thread) return true;
  const bool may_be_deep = has_level(L, kMostWholeLevels);
  const profiler::Nanoseconds began = may_be_deep ? profiler::steady_now() : 0;
  // A zone is placed by the positions of frames, which must then be exact.
  const bool may_reuse =
      may_be_deep && view.is_sample && walk.sections().back().coroutine->zones.empty();
  const bool knows_outer = may_reuse && (outer.holds_for(L, began) || outer.gives_up_on(L));
  const int depth = knows_outer ? rough_depth(L, outer) : depth_of(L);
  cost_ += may_be_deep ? kMostCostOfCoroutines : depth * depth;
  const auto position = [&](int level) { return static_cast<std::uint32_t>(depth - level); };
  if (view.on_top != FunctionId::None && !walk.add_frame(view.on_top, position(-1), 0)) {
    return false;
  }

  lua_Debug frame;
  const int levels = may_be_deep ? kInnerLevels : depth;
  for (int level = view.skips_top_frame ? 1 : 0; level < levels; ++level) {
    if (lua_getstack(L, level, &frame) == 0) break;
    const FunctionId id = ids_.of(L, frame);
    if (id == FunctionId::None) continue;
    const int line = walk.wants_line() ? line_of(id, L, frame, view.hint) : 0;
    if (!walk.add_frame(id, position(level), static_cast<std::uint32_t>(line))) return false;
  }
  if (!may_be_deep) {
    if (L == outer.thread) outer.good_until = 0;
    return true;
  }

  const bool reads_often = !knows_outer && (!may_reuse || began < outer.spare_from);
  if (!knows_outer) read_outer_frames(L, depth, began, outer);
  outer.least_depth = std::max(outer.least_depth, std::min(depth / 4, kMostLevelsChecked));
  const profiler::Nanoseconds now = profiler::steady_now();
  profiler_.discount(now - began);
  if (knows_outer) rest_after(now - began, kRestPerLevel * depth);
  if (reads_often) rest_after(now - began, kRestPerLevelRead * depth);
  // In 5.1, a loop of tail calls has any number of levels and no frames.
  const bool has_gap = frame.what[0] != 't' || !outer.ends_in_tail_calls;
  if (has_gap && !walk.add_frame(FunctionId::Truncated, kOuterLevels + 1, 0)) return false;
  for (auto index = static_cast<std::uint32_t>(outer.functions.size()); index > 0; --index) {
    const FunctionId id = outer.functions[index - 1];
    if (id != FunctionId::None && !walk.add_frame(id, index, 0)) return false;
  }
  return true;
}

bool StackReader::OuterFrames::holds_for(lua_State* L, profiler::Nanoseconds now) const {
  return now < good_until && L == thread && has_level(L, least_depth);
}

bool StackReader::OuterFrames::gives_up_on(lua_State* L) {
  if (host.version == 501 || !has_level(L, kMostLevelsWithOuter)) return false;
  *this = {.thread = L,
           .depth = kMostLevelsWithOuter,
           .least_depth = kMostLevelsWithOuter,
           .good_until = INT64_MAX};
  return true;
}

void StackReader::rest_after(profiler::Nanoseconds reading, profiler::Nanoseconds most) {
  const profiler::Nanoseconds rest = std::min(kTimePerTimeReading * reading, most);
  if (rest < kShortestRest) return;
  rest_until_ = std::max(rest_until_, profiler::steady_now() + rest);
  profiler_.rest_until(rest_until_);
}

bool StackReader::is_resting() {
  if (rest_until_ != 0 && profiler::steady_now() >= rest_until_) rest_until_ = 0;
  return rest_until_ != 0;
}

// To within a factor of two.
int StackReader::rough_depth(lua_State* L, OuterFrames& outer) {
  int& depth = outer.depth;
  if (is_resting()) return depth;
  while (depth < kMostLevels && has_level(L, 2 * depth)) depth *= 2;
  while (depth > 2 * kMostWholeLevels && !has_level(L, depth / 2)) depth /= 2;
  return depth;
}

void StackReader::read_outer_frames(lua_State* L, int depth, profiler::Nanoseconds began,
                                    OuterFrames& outer) {
  outer.good_until = 0;
  const int count = std::clamp(kMostStepsToOuterLevels / depth, kFewestOuterLevels, kOuterLevels);
  outer.functions.resize(static_cast<std::size_t>(count));
  lua_Debug frame;
  for (int index = 0; index < count; ++index) {
    lua_getstack(L, depth - 1 - index, &frame);
    outer.functions[static_cast<std::size_t>(index)] = ids_.of(L, frame);
  }
  const profiler::Nanoseconds now = profiler::steady_now();
  outer.thread = L;
  outer.depth = depth;
  outer.least_depth = 0;
  outer.ends_in_tail_calls = frame.what[0] == 't';
  outer.good_until = now + (kTimePerTimeReading * (now - began));
  outer.spare_from = now + (kTimePerTimeRereading * (now - began));
}

int StackReader::line_of(FunctionId id, lua_State* L, lua_Debug& frame,
                         const LineHint& hint) const {
  if (frame.what[0] == 'C') return 0;
  lua_getinfo(L, "l", &frame);
  const DebugFields fields = fields_of(frame);
  const int line = std::max(fields.current_line, 0);
  if (hint.thread != L || hint.defined_at != fields.first_line) return line;
  const int constructor = hint.table != LineHint::Table::No ? ids_.constructor_up_to(id, line) : 0;
  if (hint.table == LineHint::Table::Yes) return constructor != 0 ? constructor : line;
  return constructor > hint.line || constructor == line ? constructor : hint.line;
}

FunctionId StackReader::caller(lua_State* L, lua_State* main, std::span<lua_State* const> others) {
  const auto innermost = [this](lua_State* thread, int level) {
    FunctionId id = FunctionId::None;
    for (lua_Debug frame; id == FunctionId::None && level < kMostWholeLevels &&
                          lua_getstack(thread, level++, &frame) != 0;) {
      id = ids_.of(thread, frame);
    }
    return id;
  };
  if (const FunctionId id = innermost(L, 1); id != FunctionId::None) return id;
  find_chain(L, main, others);
  for (std::size_t index = chain_.size() - 1; index-- > 0;) {
    if (const FunctionId id = innermost(chain_[index], 0); id != FunctionId::None) return id;
  }
  return FunctionId::Root;
}

const void* StackReader::running_c_function(const Viewpoint& view) {
  lua_State* const L = view.thread;
  lua_Debug frame;
  if (L == nullptr || view.skips_thread || host.is_jit() ||
      lua_getstack(L, view.skips_top_frame ? 1 : 0, &frame) == 0 || lua_checkstack(L, 1) == 0) {
    return nullptr;
  }
  lua_getinfo(L, "f", &frame);
  const lua_CFunction function = lua_tocfunction(L, -1);
  lua_pop(L, 1);
  return reinterpret_cast<const void*>(function);
}

profiler::Coroutine* StackReader::coroutine_of(lua_State* L, bool may_open_zone) {
  const auto create = [this] {
    profiler::Coroutine* const coroutine = profiler_.create_coroutine(FunctionId::Other);
    if (coroutine == nullptr) throw std::bad_alloc();
    return coroutine;
  };
  const auto found = threads_.find(L);
  if (found != threads_.end() && found->second.coroutine != nullptr) return found->second.coroutine;
  if (!may_open_zone) return plain_coroutine_ = plain_coroutine_ ? plain_coroutine_ : create();
  // LuaJIT doesn't tell when a coroutine is freed.
  if (threads_.size() >= next_sweep_) {
    threads_.erase_if([this](const auto& entry) {
      profiler::Coroutine* const coroutine = entry.second.coroutine;
      if (coroutine == nullptr || !coroutine->zones.empty()) return false;
      profiler_.release_coroutine(*coroutine);
      return true;
    });
    next_sweep_ = (2 * threads_.size()) + 64;
  }
  threads_.make_room();
  return threads_[L].coroutine = create();
}

void StackReader::bind_zone_to_call(lua_State* L, profiler::ZoneToken zone, int depth) {
  threads_[L].zones.push_back({zone, depth});
}

void StackReader::unbind_zone(lua_State* L, profiler::ZoneToken zone) {
  const auto found = threads_.find(L);
  if (found == threads_.end()) return;
  std::erase_if(found->second.zones, [&](const BoundZone& each) { return each.token >= zone; });
}

void StackReader::close_ended_zones(lua_State* L, int ended_depth) {
  const auto found = threads_.find(L);
  if (found == threads_.end() || found->second.zones.empty()) return;
  const int depth = depth_of(L);
  for (std::vector<BoundZone>& zones = found->second.zones; !zones.empty(); zones.pop_back()) {
    const int its_depth = zones.back().depth;
    lua_Debug frame;
    if (its_depth < ended_depth && its_depth <= depth &&
        lua_getstack(L, depth - its_depth, &frame) != 0 && lua_getinfo(L, "S", &frame) != 0 &&
        frame.source == kOwnChunk) {
      return;
    }
    profiler_.abandon_zone(zones.back().token);
  }
}

void StackReader::forget_thread(lua_State* L) {
  const auto found = threads_.find(L);
  if (found == threads_.end()) return;
  if (found->second.coroutine != nullptr) profiler_.release_coroutine(*found->second.coroutine);
  threads_.erase(found);
}

void StackReader::forget_all_threads() {
  while (!threads_.empty()) forget_thread(threads_.begin()->first);
}

}  // namespace perilune::agent
