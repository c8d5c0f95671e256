#include "vm/probes/private_state.h"

#include <new>

#include "vm/auxlib/new_state.h"

namespace perilune::probes {

PrivateState::PrivateState() : state_(new_unprofiled_state()) {
  if (state_ == nullptr) throw std::bad_alloc();
}

PrivateState::~PrivateState() { lua_close(state_); }

bool PrivateState::open_libraries() const {
  lua_pushcfunction(state_, [](lua_State* L) {
    luaL_openlibs(L);
    return 0;
  });
  return lua_pcall(state_, 0, 0, 0) == LUA_OK;
}

bool PrivateState::run(std::string_view code) const {
  return luaL_loadbufferx(state_, code.data(), code.size(), "=profiler", "t") == LUA_OK &&
         lua_pcall(state_, 0, LUA_MULTRET, 0) == LUA_OK;
}

}  // namespace perilune::probes
