// Keeps a request to LuaJIT's profiler from hanging the program.
//
// The profiler's signal handler marks two bytes of the state, and redirects the interpreter. If the
// signal comes while LuaJIT is redirecting the interpreter itself, as it does after compiling, the
// marks stay and the redirection is lost. A compiled `pairs` loop then leaves for the interpreter,
// which sends it straight back, for ever. Further signals do nothing while the marks are there.
//
// So a request that has had no answer is made again without its marks. Their places are not
// assumed: they are found by watching what the handler changes.
#pragma once

#include <array>
#include <cstdint>

#include "introspection/lua_api.h"

namespace perilune::agent {

class JitRequest {
 public:
  using Handler = void (*)(int);

  // Makes a request. If that shows no marks, `repeat` only calls the handler.
  void find_marks(lua_State* L, Handler handler) noexcept;
  // For a signal handler on the state's thread.
  void repeat(Handler handler) const;

  struct Mark {
    volatile std::uint8_t* place = nullptr;
    std::uint8_t bits = 0;
  };
  using Marks = std::array<Mark, 2>;

 private:
  Marks marks_;
};

}  // namespace perilune::agent
