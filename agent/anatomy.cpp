#include "agent/anatomy.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "agent/frames.h"
#include "agent/names/table_reader.h"
#include "profiler/core/lasting.h"

namespace perilune::agent {
namespace {

Anatomy& measured() { return profiler::lasting<Anatomy>(); }

// A private state, and the new blocks that it has asked for since they were last cleared.
class WatchedState {
 public:
  WatchedState() : L(host.newstate(allocate, this, 0)) {}
  WatchedState(const WatchedState&) = delete;
  ~WatchedState() {
    if (L != nullptr) host.close(L);
  }

  [[nodiscard]] bool run(std::string_view code) const {
    return luaL_loadbuffer(L, code.data(), code.size(), "=agent") == LUA_OK &&
           lua_pcall(L, 0, 0, 0) == LUA_OK;
  }
  void clear() { count_ = 0; }
  [[nodiscard]] std::span<const std::span<char>> blocks() const { return {blocks_.data(), count_}; }

 private:
  static void* allocate(void* self, void* block, std::size_t /*old_size*/, std::size_t size) {
    if (size == 0) return std::free(block), nullptr;
    auto& state = *static_cast<WatchedState*>(self);
    if (block != nullptr) return std::realloc(block, size);
    auto* const fresh = static_cast<char*>(std::calloc(1, size));
    if (state.count_ < state.blocks_.size()) state.blocks_[state.count_++] = {fresh, size};
    return fresh;
  }

  std::array<std::span<char>, 256> blocks_{};
  std::size_t count_ = 0;

 public:
  lua_State* const L;  // NOLINT(readability-identifier-naming)
};

// Too many digits for 32 bits, whether of an integer or a float.
bool has_usual_numbers(lua_State* L) {
  constexpr std::string_view kDigits = "123456789012";
  lua_pushnumber(L, 123456789012.0);
  lua_pushinteger(L, 123456789012);
  return std::ranges::all_of(std::array{-1, -2}, [&](int index) {
    return std::string_view(lua_tolstring(L, index, nullptr)).starts_with(kDigits);
  });
}

std::span<char> measure_thread(WatchedState& state, Anatomy& anatomy) {
  state.clear();
  char* const thread = reinterpret_cast<char*>(host.newthread(state.L));
  for (const std::span<char> block : state.blocks()) {
    if (thread < block.data() || thread >= block.data() + block.size()) continue;
    anatomy.thread_size = block.size();
    anatomy.thread_offset = static_cast<std::size_t>(thread - block.data());
    return block.subspan(anatomy.thread_offset);
  }
  return {};
}

void measure_call_record(WatchedState& state, Anatomy& anatomy) {
  constexpr int kLevels = 100;
  state.clear();
  if (!state.run("local function f(n) return n > 0 and f(n - 1) or 0 end f(100)")) return;
  std::map<std::size_t, int> blocks_by_size;
  for (const std::span<char> block : state.blocks()) {
    if (++blocks_by_size[block.size()] > kLevels / 2) anatomy.call_record_size = block.size();
  }
}

bool measure_hook_fields(std::span<char> thread, Anatomy& anatomy) {
  const lua_Hook hook = [](lua_State*, lua_Debug*) {};
  std::vector<std::size_t> masks(thread.size());
  for (std::size_t offset = 0; offset < masks.size(); ++offset) masks[offset] = offset;
  for (const int mask : {LUA_MASKCALL | LUA_MASKRET, LUA_MASKRET | LUA_MASKLINE}) {
    lua_sethook(reinterpret_cast<lua_State*>(thread.data()), hook, mask, 0);
    std::erase_if(masks, [&](std::size_t offset) { return thread[offset] != mask; });
  }
  const auto found = std::ranges::search(std::as_bytes(thread), std::as_bytes(std::span(&hook, 1)));
  if (found.empty() || masks.size() != 1) return false;
  anatomy.hook_offset = static_cast<std::size_t>(found.begin() - std::as_bytes(thread).begin());
  anatomy.mask_offset = masks.front();
  return true;
}

int measure_frame_word(lua_State* L) {
  lua_Debug frame{};
  std::memset(frame.words, 0, sizeof frame.words);
  lua_getstack(L, 0, &frame);
  const auto* const word = std::ranges::find_if(frame.words, [](auto each) { return each != 0; });
  measured().frame_word = static_cast<std::size_t>(word - frame.words) % std::size(frame.words);
  return 0;
}

void read_standard_names(const WatchedState& state, Anatomy& anatomy) {
  const auto open = [](lua_State* L) { return host.openlibs(L, ~0, 0), 0; };
  if (!call_protected(state.L, open, nullptr) || !state.run(introspection::kExposeInnerFunctions)) {
    return;
  }
  for_each_place(state.L, [&](const void* function, auto rank, auto& prefix, auto key) {
    anatomy.standard_names[function].consider(rank, prefix, key);
  });
}

}  // namespace

const Anatomy& anatomy() { return measured(); }

const char* measure_anatomy(bool is_546_or_later) try {
  Anatomy& anatomy = measured();
  if (host.is_jit()) return nullptr;
  WatchedState state;
  if (state.L == nullptr) throw std::bad_alloc();
  if (!has_usual_numbers(state.L)) {
    return "this Lua was built with other number types than 64-bit integers and doubles";
  }
  const std::span<char> thread = measure_thread(state, anatomy);
  if (thread.empty() || (host.version >= 504 && !measure_hook_fields(thread, anatomy))) {
    return "this Lua's coroutines are not those of any Lua that the agent knows";
  }
  measure_call_record(state, anatomy);
  call_protected(state.L, measure_frame_word, nullptr);
  anatomy.answers_while_resizing = !is_546_or_later;
  read_standard_names(state, anatomy);
  return nullptr;
} catch (const std::bad_alloc&) {
  return "not enough memory";
}

}  // namespace perilune::agent
