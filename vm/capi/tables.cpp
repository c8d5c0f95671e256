// The C API: tables, userdata and metatables.

#include "vm/capi/slots.h"
#include "vm/interpreter/collection.h"
#include "vm/interpreter/errors.h"
#include "vm/interpreter/operations.h"

using namespace perilune;
using namespace perilune::capi;

namespace {

Table& table_at(lua_State* L, int index) { return *value_at(L, index).table(); }

// Replaces the key on top of the stack by its value in `object`.
int get_by_top(Thread& thread, const Value& object) {
  const Value* found = object.is_table() ? object.table()->find(thread.top[-1]) : nullptr;
  const Value value =
      found != nullptr && !found->is_nil() ? *found : get_index(thread, object, thread.top[-1]);
  --thread.top;
  return push_result(thread, value);
}

// A name too long to be interned is new garbage at each use.
void collect_long_name(Thread& thread, const Value& name) {
  if (name.tag == Tag::LongString) [[unlikely]]
    collect_if_due(thread);
}

int get_by_name(Thread& thread, const Value& object, const char* name) {
  const Value key = Value::of(make_string(*thread.vm, name));
  thread.push(key);
  const int type = get_by_top(thread, object);
  collect_long_name(thread, key);
  return type;
}

void set_by_name(Thread& thread, const Value& object, const char* name) {
  const Value key = Value::of(make_string(*thread.vm, name));
  thread.push(key);
  set_index(thread, object, thread.top[-1], thread.top[-2], KeyOrigin::Literal);
  thread.top -= 2;
  collect_long_name(thread, key);
}

Value* find_user_value(Userdata& userdata, int number) {
  return number >= 1 && number <= userdata.user_value_count ? &userdata.user_values()[number - 1]
                                                            : nullptr;
}

}  // namespace

int lua_getglobal(lua_State* L, const char* name) {
  return get_by_name(Thread::of(L), globals_of(Thread::of(L)), name);
}

int lua_gettable(lua_State* L, int idx) { return get_by_top(Thread::of(L), value_at(L, idx)); }

int lua_getfield(lua_State* L, int idx, const char* k) {
  return get_by_name(Thread::of(L), value_at(L, idx), k);
}

int lua_geti(lua_State* L, int idx, lua_Integer n) {
  Thread& thread = Thread::of(L);
  const Value& object = value_at(thread, idx);
  if (object.is_table() && object.table()->in_array(n) && !object.table()->array[n - 1].is_nil()) {
    return push_result(thread, object.table()->array[n - 1]);
  }
  return push_result(thread, get_index(thread, object, Value::of(std::int64_t{n})));
}

int lua_rawget(lua_State* L, int idx) {
  const Table& table = table_at(L, idx);
  Thread& thread = Thread::of(L);
  return push_result(thread, table.get(*--thread.top));
}

int lua_rawgeti(lua_State* L, int idx, lua_Integer n) {
  return push_result(Thread::of(L), table_at(L, idx).get(std::int64_t{n}));
}

int lua_rawgetp(lua_State* L, int idx, const void* p) {
  return push_result(Thread::of(L), table_at(L, idx).get(Value::at(Tag::LightUserdata, p)));
}

void lua_setglobal(lua_State* L, const char* name) {
  set_by_name(Thread::of(L), globals_of(Thread::of(L)), name);
}

void lua_settable(lua_State* L, int idx) {
  Thread& thread = Thread::of(L);
  set_index(thread, value_at(thread, idx), thread.top[-2], thread.top[-1]);
  thread.top -= 2;
}

void lua_setfield(lua_State* L, int idx, const char* k) {
  set_by_name(Thread::of(L), value_at(L, idx), k);
}

void lua_seti(lua_State* L, int idx, lua_Integer n) {
  Thread& thread = Thread::of(L);
  const Value& object = value_at(thread, idx);
  if (object.is_table() && object.table()->metatable == nullptr) return lua_rawseti(L, idx, n);
  set_index(thread, object, Value::of(std::int64_t{n}), thread.top[-1]);
  --thread.top;
}

void lua_rawset(lua_State* L, int idx) {
  Thread& thread = Thread::of(L);
  raw_set(thread, table_at(L, idx), thread.top[-2], thread.top[-1]);
  thread.top -= 2;
}

void lua_rawseti(lua_State* L, int idx, lua_Integer n) {
  Thread& thread = Thread::of(L);
  Table& table = table_at(L, idx);
  if (table.allow_store(n, thread.top[-1])) {
    table.array[n - 1] = *--thread.top;
    return thread.vm->collector.barrier(&table, *thread.top);
  }
  table.set(*thread.vm, std::int64_t{n}, thread.top[-1]);
  --thread.top;
}

void lua_rawsetp(lua_State* L, int idx, const void* p) {
  Thread& thread = Thread::of(L);
  table_at(L, idx).set(*thread.vm, Value::at(Tag::LightUserdata, p), thread.top[-1]);
  --thread.top;
}

void lua_createtable(lua_State* L, int narr, int nrec) {
  Thread& thread = Thread::of(L);
  thread.push(kNil);
  make_table(*thread.vm, thread.top[-1], std::max(narr, 0), std::max(nrec, 0));
  collect_if_due(thread);
}

int lua_next(lua_State* L, int idx) {
  Thread& thread = Thread::of(L);
  const Table& table = table_at(L, idx);
  const std::uint32_t position = table.position_after(thread.top[-1]);
  if (position == Table::kEnd) raise_message(thread, "invalid key to 'next'");
  const bool found = table.next(position, thread.top - 1) != Table::kEnd;
  thread.top += found ? 1 : -1;
  return found;
}

void* lua_newuserdatauv(lua_State* L, size_t sz, int nuvalue) {
  Thread& thread = Thread::of(L);
  if (sz > Heap::kMaxSize) raise_message(thread, "memory allocation error: block too big");
  auto* userdata = thread.vm->heap.make<Userdata>(Tag::Userdata, AllocationType::Userdata,
                                                  sizeof(Userdata) + nuvalue * sizeof(Value) + sz);
  userdata->has_finalizer = false;
  userdata->user_value_count = static_cast<std::uint16_t>(nuvalue);
  userdata->metatable = nullptr;
  userdata->size = sz;
  for (Value& value : userdata->user_values()) value.set_nil();
  thread.push(Value::of(userdata));
  collect_if_due(thread);
  return userdata->memory();
}

int lua_getiuservalue(lua_State* L, int idx, int n) {
  const Value* value = find_user_value(*value_at(L, idx).userdata(), n);
  const int type = push_result(Thread::of(L), value != nullptr ? *value : kNil);
  return value != nullptr ? type : LUA_TNONE;
}

int lua_setiuservalue(lua_State* L, int idx, int n) {
  Thread& thread = Thread::of(L);
  Userdata& userdata = *value_at(thread, idx).userdata();
  Value* slot = find_user_value(userdata, n);
  const Value& value = *--thread.top;
  if (slot == nullptr) return 0;
  *slot = value;
  thread.vm->collector.barrier(&userdata, value);
  return 1;
}

int lua_getmetatable(lua_State* L, int objindex) {
  Thread& thread = Thread::of(L);
  const Table* metatable = thread.vm->metatable_of(value_at(thread, objindex));
  if (metatable != nullptr) thread.push(Value::at(Tag::Table, metatable));
  return metatable != nullptr;
}

int lua_setmetatable(lua_State* L, int objindex) {
  Thread& thread = Thread::of(L);
  const Value& metatable = thread.top[-1];
  thread.vm->set_metatable(value_at(thread, objindex),
                           metatable.is_nil() ? nullptr : metatable.table());
  --thread.top;
  return 1;
}
