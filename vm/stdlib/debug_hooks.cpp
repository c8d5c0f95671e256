#include "vm/stdlib/debug_hooks.h"

#include "vm/auxlib/stack_access.h"
#include "vm/interpreter/calls.h"
#include "vm/interpreter/hooks.h"
#include "vm/stdlib/debug_target.h"
#include "vm/stdlib/module_table.h"

namespace perilune {
namespace {

// In the registry: each thread's hook function, by weak key. Debuggers look it up.
constexpr std::string_view kHookTable = "_HOOKKEY";

struct MaskLetter {
  char letter;
  int bit;
};
constexpr MaskLetter kMaskLetters[] = {
    {'c', LUA_MASKCALL}, {'r', LUA_MASKRET}, {'l', LUA_MASKLINE}};

// Null until a hook has been set.
Table* find_hook_table(Vm& vm) {
  const Value& found = vm.registry.table()->get(make_string(vm, kHookTable));
  return found.is_table() ? found.table() : nullptr;
}

// It is its own metatable.
Table& make_hook_table(lua_State* L) {
  lua_newtable(L);
  const Value table = Thread::of(L).top[-1];
  set_string_field(L, "__mode", "k");
  vm_of(L).set_metatable(table, table.table());
  push_value(L, table);
  lua_setfield(L, LUA_REGISTRYINDEX, kHookTable.data());
  return *table.table();
}

Value hook_function_of(const Thread& thread) {
  const Table* hooks = find_hook_table(*thread.vm);
  return hooks != nullptr ? hooks->get(Value::of(&thread)) : kNil;
}

// The C hook of every thread that has a Lua one.
void forward_event(lua_State* L, lua_Debug* record) {
  // By HookEvent.
  static constexpr std::string_view kNames[] = {"call", "return", "line", "count", "tail call"};
  Thread& thread = Thread::of(L);
  const Value function = hook_function_of(thread);
  if (!function.is_function()) return;
  thread.push(function);
  push_string(L, kNames[record->event]);
  thread.push(record->currentline < 0 ? kNil : Value::of(std::int64_t{record->currentline}));
  call(thread, thread.top - 3, 0);
}

int mask_of(std::string_view letters, int period) {
  int mask = period > 0 ? LUA_MASKCOUNT : 0;
  for (const auto [letter, bit] : kMaskLetters) {
    if (letters.find(letter) != std::string_view::npos) mask |= bit;
  }
  return mask;
}

}  // namespace

int debug_sethook(lua_State* L) {
  const DebugTarget target(L);
  const Value function = argument_at(L, target.first);
  std::string_view letters;
  int period = 0;
  if (!function.is_nil()) {
    letters = string_argument(L, target.first + 1).data();
    if (!function.is_function()) argument_type_error(L, target.first, "function");
    period = static_cast<int>(integer_argument(L, target.first + 2, 0));
  }
  Vm& vm = vm_of(L);
  Table* hooks = find_hook_table(vm);
  (hooks != nullptr ? *hooks : make_hook_table(L)).set(vm, Value::of(&target.thread), function);
  set_hook(target.thread, forward_event, mask_of(letters, period), period);
  return 0;
}

int debug_gethook(lua_State* L) {
  const Thread& thread = DebugTarget(L).thread;
  const Thread::Hook hook = thread.hook;
  if (hook == nullptr) return push_nil(L);
  if (hook == forward_event) {
    push_value(L, hook_function_of(thread));
  } else {
    push_string(L, "external hook");
  }
  char letters[std::size(kMaskLetters)];
  std::size_t length = 0;
  for (const auto [letter, bit] : kMaskLetters) {
    if ((thread.hook_mask & bit) != 0) letters[length++] = letter;
  }
  push_string(L, {letters, length});
  return 2 + push_integer(L, thread.hook_period);
}

}  // namespace perilune
