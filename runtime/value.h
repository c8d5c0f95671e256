// A Lua value: eight bytes of payload and a tag.
//
// Integers take all 64 bits, which rules out NaN-boxing, so a value occupies 16 bytes. Copying one
// moves only the payload and the tag. That keeps each load the width of the store before it, and
// leaves the padding to the slot: a container keeps its own data there, whatever the slot holds.
#pragma once

#include <bit>
#include <cstdint>

struct lua_State;

namespace perilune {

// The order matters: false values come first, and objects last.
enum class Tag : std::uint8_t {
  Nil,
  False,
  True,
  Integer,
  Float,
  LightUserdata,
  LightFunction,
  DeadKey,  // a dictionary key whose entry was cleared; only its bits remain
  ShortString,
  LongString,
  Table,
  LuaFunction,
  NativeClosure,
  Userdata,
  Thread,
  // Objects that are never values.
  Upvalue,
  Prototype,
  Shape,
  // What else a cell of the heap can be.
  Free,
  Page,
};

// The header of everything that the collector manages.
struct Object {
  Tag tag;
  std::uint8_t mark;  // see Heap::live_mark
};

struct LuaFunction;
struct NativeClosure;
struct String;
struct Table;
struct Thread;
struct Userdata;

using NativeFunction = int (*)(lua_State*);

struct Value {
  std::uint64_t bits;  // meaningless for nil and booleans
  Tag tag;
  // These two belong to the slot.
  Tag spare_tag;
  std::uint32_t spare;

  Value() = default;
  constexpr Value(Tag kind, std::uint64_t payload)
      : bits(payload), tag(kind), spare_tag(Tag::Nil), spare(0) {}
  constexpr Value(const Value& other) : Value(other.tag, other.bits) {}
  Value& operator=(const Value& other) {
    const std::uint64_t payload = other.bits;
    tag = other.tag;
    bits = payload;
    return *this;
  }

  static constexpr Value nil() { return {Tag::Nil, 0}; }
  static constexpr Value of(bool truth) { return {truth ? Tag::True : Tag::False, 0}; }
  static constexpr Value of(std::int64_t integer) {
    return {Tag::Integer, static_cast<std::uint64_t>(integer)};
  }
  static Value of(double number) { return {Tag::Float, std::bit_cast<std::uint64_t>(number)}; }
  static Value of(const Object* object) { return at(object->tag, object); }
  static Value of(NativeFunction function) {
    return {Tag::LightFunction, reinterpret_cast<std::uintptr_t>(function)};
  }
  static Value at(Tag kind, const void* address) {
    return {kind, reinterpret_cast<std::uintptr_t>(address)};
  }

  void set_nil() { tag = Tag::Nil; }
  void set_boolean(bool truth) { tag = truth ? Tag::True : Tag::False; }

  bool is_nil() const { return tag == Tag::Nil; }
  bool is_true() const { return tag > Tag::False; }
  bool is_boolean() const { return tag == Tag::False || tag == Tag::True; }
  bool is_integer() const { return tag == Tag::Integer; }
  bool is_float() const { return tag == Tag::Float; }
  bool is_number() const { return is_integer() || is_float(); }
  bool is_string() const { return tag == Tag::ShortString || tag == Tag::LongString; }
  bool is_table() const { return tag == Tag::Table; }
  bool is_native() const { return tag == Tag::LightFunction || tag == Tag::NativeClosure; }
  bool is_function() const { return tag == Tag::LuaFunction || is_native(); }
  bool is_object() const { return tag >= Tag::ShortString; }

  // Each of these assumes the matching tag.
  std::int64_t integer() const { return static_cast<std::int64_t>(bits); }
  double number() const { return std::bit_cast<double>(bits); }
  void* pointer() const { return reinterpret_cast<void*>(bits); }
  NativeFunction light_function() const { return reinterpret_cast<NativeFunction>(bits); }
  Object* object() const { return reinterpret_cast<Object*>(bits); }
  String* string() const { return reinterpret_cast<String*>(bits); }
  Table* table() const { return reinterpret_cast<Table*>(bits); }
  LuaFunction* lua_function() const { return reinterpret_cast<LuaFunction*>(bits); }
  NativeClosure* native_closure() const { return reinterpret_cast<NativeClosure*>(bits); }
  Userdata* userdata() const { return reinterpret_cast<Userdata*>(bits); }
  Thread* thread() const { return reinterpret_cast<Thread*>(bits); }

  // Either kind of number, as a float.
  double as_float() const { return is_integer() ? static_cast<double>(integer()) : number(); }
};
static_assert(sizeof(Value) == 16);

// What a lookup gives when it finds nothing.
inline constexpr Value kNil = Value::nil();

// The types that programs see, numbered as in the C API.
enum class Type : std::uint8_t {
  Nil,
  Boolean,
  LightUserdata,
  Number,
  String,
  Table,
  Function,
  Userdata,
  Thread,
};
inline constexpr int kTypeCount = static_cast<int>(Type::Thread) + 1;

inline Type type_of(const Value& value) {
  using enum Type;
  static constexpr Type kByTag[] = {Nil,           Boolean,  Boolean,  Number,   Number,
                                    LightUserdata, Function, Nil,      String,   String,
                                    Table,         Function, Function, Userdata, Thread};
  return kByTag[static_cast<int>(value.tag)];
}

inline const char* type_name(Type type) {
  static constexpr const char* kNames[] = {"nil",   "boolean",  "userdata", "number", "string",
                                           "table", "function", "userdata", "thread"};
  return kNames[static_cast<int>(type)];
}

}  // namespace perilune
