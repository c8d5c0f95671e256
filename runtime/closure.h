// Functions as values, and the variables that they capture.
#pragma once

#include <cstdint>
#include <span>

#include "runtime/code/prototype.h"
#include "runtime/memory/heap.h"

namespace perilune {

// A captured variable. It is open while it still lives in its function's register.
struct Upvalue : Object {
  Value* location;
  Value closed;  // while open, its bits link to the thread's next lower open upvalue

  bool is_open() const { return location != &closed; }
  Upvalue* next_open() const { return static_cast<Upvalue*>(closed.pointer()); }
};

struct LuaFunction : Object {
  std::uint8_t upvalue_count;
  Prototype* prototype;

  // Null until they are captured.
  std::span<Upvalue*> upvalues() { return {reinterpret_cast<Upvalue**>(this + 1), upvalue_count}; }
};

struct NativeClosure : Object {
  std::uint8_t upvalue_count;
  std::uint16_t
      variant;  // For probes, which may count closures of one function apart. It starts at 0.
  NativeFunction function;

  static constexpr std::uint16_t kMostVariants = 1 << 14;

  std::span<Value> upvalues() { return {reinterpret_cast<Value*>(this + 1), upvalue_count}; }
};

// The C function behind either kind of native value.
inline NativeFunction native_function_of(const Value& native) {
  return native.tag == Tag::LightFunction ? native.light_function()
                                          : native.native_closure()->function;
}

// A number that stands for a function's definition, however many closures are made of it.
inline std::uint64_t identity_of(const Value& function) {
  if (function.tag == Tag::LuaFunction) return function.lua_function()->prototype->identity;
  if (function.tag == Tag::LightFunction) return function.bits;
  constexpr int kAddressBits = 48;
  const NativeClosure& closure = *function.native_closure();
  return reinterpret_cast<std::uintptr_t>(closure.function) ^
         (std::uint64_t{closure.variant} << kAddressBits);
}

inline LuaFunction* make_lua_function(Heap& heap, Prototype* prototype,
                                      CounterCache* cache = nullptr) {
  const std::size_t count = prototype->upvalues.size();
  auto* function = heap.make<LuaFunction>(Tag::LuaFunction, AllocationType::Closure,
                                          sizeof(LuaFunction) + count * sizeof(Upvalue*), cache);
  function->upvalue_count = static_cast<std::uint8_t>(count);
  function->prototype = prototype;
  // In pairs, which the rounded size allows, so that this stays a loop and not a call to memset.
  Upvalue** slots = function->upvalues().data();
  for (std::size_t slot = 0; slot < count; slot += 2) slots[slot] = slots[slot + 1] = nullptr;
  return function;
}

inline Upvalue* make_closed_upvalue(Heap& heap) {
  auto* upvalue = heap.make<Upvalue>(Tag::Upvalue, AllocationType::Upvalue);
  upvalue->closed.set_nil();
  upvalue->location = &upvalue->closed;
  return upvalue;
}

}  // namespace perilune
