#include "agent/hooks/call_counting.h"

#include "agent/anatomy.h"
#include "agent/frames.h"

namespace perilune::agent {
namespace {

using profiler::FunctionId;

std::size_t spread(std::uint64_t key) { return (key * 0x9e3779b97f4a7c15) >> 52; }
std::size_t spread(const void* address) {
  return spread(reinterpret_cast<std::uintptr_t>(address));
}

}  // namespace

[[gnu::always_inline]] inline CallCounting::RecentFunction CallCounting::function_of(
    lua_State* L, lua_Debug& frame) {
  lua_getinfo(L, "f", &frame);
  const void* const value = lua_topointer(L, -1);
  lua_pop(L, 1);
  if (const RecentFunction& recent = functions_[spread(value)]; recent.value == value)
    return recent;
  const FunctionId id = ids_.of(L, frame);
  functions_.note_miss();
  const bool is_shown = id != FunctionId::None;
  return functions_[spread(value)] = {value, id, is_shown && ids_.resumes(id),
                                      is_shown && ids_.compiles(id)};
}

[[gnu::always_inline]] inline FunctionId CallCounting::note_frame(const lua_Debug& frame,
                                                                  FunctionId id) {
  const std::uintptr_t word = frame.words[anatomy().frame_word];
  if (const auto found = frames_.find(word); found != frames_.end()) {
    return std::exchange(found->second, id);
  }
  frames_.try_emplace(word, id);
  return FunctionId::None;
}

[[gnu::always_inline]] inline FunctionId CallCounting::caller_of(lua_State* L) {
  lua_Debug frame;
  if (lua_getstack(L, 1, &frame) != 0) {
    const auto found =
        host.version >= 504 ? frames_.find(frame.words[anatomy().frame_word]) : frames_.end();
    const FunctionId id = found != frames_.end() ? found->second : function_of(L, frame).id;
    if (id != FunctionId::None) return id;
  }
  return stack_.caller(L, main_, hooks_.threads());
}

void CallCounting::note_compiling(lua_State* L, lua_Debug& call) {
  if (lua_getlocal(L, &call, 1) == nullptr) return;
  if (lua_type(L, -1) == LUA_TSTRING) {
    std::size_t length = 0;
    const char* const text = lua_tolstring(L, -1, &length);
    profiler_.note_compiling({text, length});
  }
  lua_pop(L, 1);
}

void CallCounting::begin(lua_State* L) noexcept try {
  constexpr int kMostLevels = 200;
  lua_Debug frame;
  for (int level = 0; host.version >= 504 && level < kMostLevels; ++level) {
    if (lua_getstack(L, level, &frame) == 0) break;
    note_frame(frame, ids_.of(L, frame));
  }
} catch (const std::bad_alloc&) {
  profiler_.note_lack_of_memory();
}

void CallCounting::count(lua_State* L, lua_Debug& event) noexcept try {
  const RecentFunction callee = function_of(L, event);
  const bool is_tail_call = event.event == LUA_HOOKTAILCALL;
  const FunctionId replaced = host.version >= 504 ? note_frame(event, callee.id) : FunctionId::None;
  if (callee.resumes) [[unlikely]] {
    lua_State* const coroutine = coroutine_of_top_call(L);
    if (coroutine != nullptr && (lua_gethookmask(coroutine) & LUA_MASKCALL) == 0) {
      hooks_.follow(coroutine);
      begin(coroutine);
    }
  }
  if (callee.id == FunctionId::None || !profiler_.collecting()) return;
  if (callee.compiles) [[unlikely]]
    note_compiling(L, event);

  const FunctionId caller = is_tail_call && replaced != FunctionId::None ? replaced : caller_of(L);
  const std::uint64_t key =
      (index_of(caller) << 33) | (index_of(callee.id) << 1) | std::uint64_t{is_tail_call};
  if (edges_[spread(key)].key != key) [[unlikely]] {
    edges_.note_miss();
    edges_[spread(key)] = {key, &profiler_.call_counter(caller, callee.id, is_tail_call)};
  }
  edges_[spread(key)].counter->add();
} catch (const std::bad_alloc&) {
  profiler_.note_lack_of_memory();
}

void CallCounting::forget(const void* block, std::size_t size) noexcept {
  if (RecentFunction& recent = functions_[spread(block)]; recent.value == block) recent = {};
  if (size == anatomy().call_record_size) frames_.erase(reinterpret_cast<std::uintptr_t>(block));
}

}  // namespace perilune::agent
