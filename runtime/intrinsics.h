// Library functions that the interpreter can run in place of calling them.
//
// It knows them by address, so a program that replaces one is unaffected. The interpreter handles
// only their common cases, and calls the real function for the rest, for errors, and under hooks.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "runtime/value.h"

namespace perilune {

enum class Intrinsic : std::uint8_t {
  Assert,
  GetMetatable,
  Ipairs,
  IpairsStep,  // the iterator that `ipairs` returns
  Next,
  Pairs,
  RawEqual,
  RawGet,
  Select,
  SetMetatable,
  Type,
  MathAbs,
  MathCeil,
  MathCos,
  MathFloor,
  MathMax,
  MathMin,
  MathSin,
  MathSqrt,
  MathType,
  StringByte,
  StringChar,
  StringLen,
  StringSub,
  TableInsert,
  TableRemove,
  TableUnpack,
  // These change the flow of control, which the interpreter does without using the C stack.
  Pcall,
  Xpcall,
  CoroutineResume,
  CoroutineYield,
  CoroutineWrapped,  // the function of `coroutine.wrap`'s closures, whose first upvalue is the
                     // thread
};
inline constexpr std::size_t kIntrinsicCount =
    static_cast<std::size_t>(Intrinsic::CoroutineWrapped) + 1;

// Filled in by the libraries as they are opened.
class Intrinsics {
 public:
  NativeFunction& operator[](Intrinsic which) {
    return functions_[static_cast<std::size_t>(which)];
  }

 private:
  std::array<NativeFunction, kIntrinsicCount> functions_{};
};

}  // namespace perilune
