// luaL_Buffer. A buffer owns one stack slot. Text that outgrows the buffer's own bytes moves to a
// block from the state's allocator, and the slot then holds the block's to-be-closed owner, so an
// error frees the block at once.

#include <algorithm>
#include <cstring>
#include <limits>

#include "vm/auxlib/text_buffer.h"
#include "vm/interpreter/closing.h"

namespace perilune {
namespace {

struct Spill {
  char* bytes;
  std::size_t capacity;
};

constexpr const char* kSpillType = "perilune.buffer";

bool resize_spill(lua_State* L, Spill& spill, std::size_t capacity) {
  void* context = nullptr;
  const lua_Alloc allocate = lua_getallocf(L, &context);
  void* bytes = allocate(context, spill.bytes, spill.capacity, capacity);
  if (bytes == nullptr && capacity != 0) return false;
  spill = {static_cast<char*>(bytes), capacity};
  return true;
}

int release_spill(lua_State* L) {
  resize_spill(L, *static_cast<Spill*>(luaL_checkudata(L, 1, kSpillType)), 0);
  return 0;
}

void push_spill_metatable(lua_State* L) {
  if (luaL_getmetatable(L, kSpillType) != LUA_TNIL) return;
  // It is registered only once complete, in case memory runs out on the way.
  static constexpr luaL_Reg kMethods[] = {{"__gc", release_spill}, {"__close", release_spill}, {}};
  lua_createtable(L, 0, 2);
  luaL_setfuncs(L, kMethods, 0);
  lua_copy(L, -1, -2);
  lua_setfield(L, LUA_REGISTRYINDEX, kSpillType);
}

void place_spill(lua_State* L, int slot) {
  constexpr int kSlotsNeeded = 5;
  luaL_checkstack(L, kSlotsNeeded, nullptr);
  *static_cast<Spill*>(lua_newuserdatauv(L, sizeof(Spill), 0)) = {};
  push_spill_metatable(L);
  lua_setmetatable(L, -2);
  lua_replace(L, slot);
  lua_toclose(L, slot);
}

// Closes it without calling either metamethod, which would show in profiles as a nameless function.
void discard_spill(lua_State* L, const Value& slot) {
  Userdata& owner = *slot.userdata();
  resize_spill(L, *static_cast<Spill*>(owner.memory()), 0);
  owner.metatable = nullptr;
  unmark_last_to_close(Thread::of(L));
}

bool has_spilled(const luaL_Buffer& buffer) { return buffer.b != buffer.init.b; }

[[gnu::noinline]] void grow_buffer(luaL_Buffer& buffer, std::size_t extra, int relative_slot) {
  lua_State* L = buffer.L;
  if (extra > std::numeric_limits<std::size_t>::max() - buffer.n) {
    library_error(L, "buffer too large");
  }
  const std::size_t capacity = std::max(buffer.size * 2, buffer.n + extra);
  const int slot = lua_absindex(L, relative_slot);
  if (!has_spilled(buffer)) place_spill(L, slot);
  auto& spill = *static_cast<Spill*>(lua_touserdata(L, slot));
  if (!resize_spill(L, spill, capacity)) {
    Thread::of(L).vm->collector.collect_in_emergency();
    if (!resize_spill(L, spill, capacity)) allocation_failed(L);
  }
  if (!has_spilled(buffer)) std::memcpy(spill.bytes, buffer.b, buffer.n);
  buffer.b = spill.bytes;
  buffer.size = capacity;
}

char* make_room(luaL_Buffer& buffer, std::size_t extra, int relative_slot) {
  if (buffer.size - buffer.n < extra) grow_buffer(buffer, extra, relative_slot);
  return buffer.b + buffer.n;
}

void append_bytes(luaL_Buffer& buffer, const char* bytes, std::size_t count, int relative_slot) {
  copy_text(make_room(buffer, count, relative_slot), {bytes, count});
  buffer.n += count;
}

}  // namespace
}  // namespace perilune

void luaL_buffinit(lua_State* L, luaL_Buffer* buffer) { perilune::start_buffer(L, *buffer); }

char* luaL_buffinitsize(lua_State* L, luaL_Buffer* buffer, size_t sz) {
  luaL_buffinit(L, buffer);
  return perilune::make_room(*buffer, sz, -1);
}

char* luaL_prepbuffsize(luaL_Buffer* buffer, size_t sz) {
  return perilune::make_room(*buffer, sz, -1);
}

void luaL_addlstring(luaL_Buffer* buffer, const char* s, size_t l) {
  perilune::append_bytes(*buffer, s, l, -1);
}

void luaL_addstring(luaL_Buffer* buffer, const char* s) {
  perilune::append_bytes(*buffer, s, std::strlen(s), -1);
}

void luaL_addvalue(luaL_Buffer* buffer) {
  std::size_t length = 0;
  const char* text = lua_tolstring(buffer->L, -1, &length);
  perilune::append_bytes(*buffer, text, length, -2);
  lua_pop(buffer->L, 1);
}

void luaL_pushresult(luaL_Buffer* buffer) {
  lua_State* L = buffer->L;
  perilune::push_string(L, {buffer->b, buffer->n});
  perilune::Value* result = --perilune::Thread::of(L).top;
  if (perilune::has_spilled(*buffer)) perilune::discard_spill(L, result[-1]);
  result[-1] = *result;
}

void luaL_pushresultsize(luaL_Buffer* buffer, size_t sz) {
  buffer->n += sz;
  luaL_pushresult(buffer);
}

void luaL_addgsub(luaL_Buffer* b, const char* s, const char* p, const char* r) {
  const char* rest = s;
  const std::size_t skipped = std::strlen(p);
  while (const char* found = skipped != 0 ? std::strstr(rest, p) : nullptr) {
    luaL_addlstring(b, rest, static_cast<std::size_t>(found - rest));
    luaL_addstring(b, r);
    rest = found + skipped;
  }
  luaL_addstring(b, rest);
}

const char* luaL_gsub(lua_State* L, const char* s, const char* p, const char* r) {
  luaL_Buffer buffer;
  luaL_buffinit(L, &buffer);
  luaL_addgsub(&buffer, s, p, r);
  luaL_pushresult(&buffer);
  return lua_tostring(L, -1);
}
