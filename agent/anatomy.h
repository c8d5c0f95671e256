// What the agent must know of a Lua beyond its API. None of it is assumed, since it differs between
// versions and builds: it is measured once, by watching a private state.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <unordered_map>

#include "introspection/library_names.h"

namespace perilune::agent {

struct Anatomy {
  static constexpr std::size_t kNoSize = SIZE_MAX;

  // The block that the allocator gives for a coroutine, and where its `lua_State` is in that.
  std::size_t thread_size = kNoSize;
  std::size_t thread_offset = 0;
  // The block that is allocated for each level of calls. 5.1 has none.
  std::size_t call_record_size = kNoSize;

  // From 5.4: the two places in a `lua_State` that `lua_sethook` writes its function and mask to,
  // and the word of a `lua_Debug` by which `lua_getstack` tells frames apart.
  std::size_t hook_offset = 0;
  std::size_t mask_offset = 0;
  std::size_t frame_word = 0;

  // Whether `lua_getinfo` works while the allocator resizes a block, which may be the stack.
  bool answers_while_resizing = false;

  std::unordered_map<const void*, introspection::BestName> standard_names;
};

// For the Lua just bound. Gives null, or why it can't be served. LuaJIT is not measured.
const char* measure_anatomy(bool is_546_or_later);
const Anatomy& anatomy();

}  // namespace perilune::agent
