// The C API: making and closing states and threads.

#include "vm/capi/state.h"

#include <utility>
#include "vm/capi/slots.h"
#include "vm/interpreter/collection.h"
#include "vm/interpreter/coroutines.h"
#include "vm/interpreter/dispatch.h"
#include "vm/interpreter/protection.h"

using namespace perilune;

static_assert(sizeof(Thread::extra_space) == LUA_EXTRASPACE && kMaxStackSlots == LUAI_MAXSTACK);

namespace {

void fill_new_state(Vm& vm) {
  vm.thread = vm.main_thread = make_thread(vm);
  Thread& main = *vm.main_thread;
  main.unyieldable_calls = 1;
  main.open();

  vm.memory_message = Value::of(make_string(vm, "not enough memory"));
  for (int index = 0; index < kMetamethodCount; ++index) {
    vm.metamethod_names[index] = make_string(vm, kMetamethodNames[index]);
    vm.metamethod_names[index]->metamethod = static_cast<std::uint8_t>(index + 1);
  }
  for (int type = 0; type < kTypeCount; ++type) {
    vm.type_names[type] = make_string(vm, type_name(static_cast<Type>(type)));
  }
  Table* registry = make_table(vm, vm.registry, LUA_RIDX_LAST);
  registry->array[LUA_RIDX_MAINTHREAD - 1] = Value::of(&main);
  // A dictionary from the start, which is what reading a global expects.
  make_table(vm, registry->array[LUA_RIDX_GLOBALS - 1], 0, Shape::kMaxKeys + 1);
}

// As `guard`, for a VM that has no thread yet.
bool open_state(Vm& vm) {
  Entry entry{};
  entry.catches = true;
  vm.entry = &entry;
  if (_setjmp(entry.target) != 0) return false;
  fill_new_state(vm);
  vm.entry = nullptr;
  return true;
}

void free_state(Vm& vm) {
  vm.heap.stop_observing();
  vm.heap.free_everything();
  const Allocator allocator = vm.heap.allocator;
  vm.~Vm();
  allocator.free(&vm, sizeof(Vm));
}

}  // namespace

const char lua_ident[] = "$LuaVersion: " LUA_VERSION " (Perilune) $";

lua_State* perilune::new_unprofiled_state(lua_Alloc allocate, void* context) {
  const Allocator allocator{allocate, context};
  void* memory = allocator.resize(nullptr, LUA_TTHREAD, sizeof(Vm));
  if (memory == nullptr) return nullptr;
  Vm& vm = *new (memory) Vm(allocator);
  install_handlers(vm);
  ++vm.collector.holds;
  if (!open_state(vm)) {
    free_state(vm);
    return nullptr;
  }
  --vm.collector.holds;
  vm.collector.set_running(true);
  return vm.main_thread->state();
}

void lua_close(lua_State* L) {
  Vm& vm = *Thread::of(L).vm;
  if (vm.profiler.begin_closing != nullptr) vm.profiler.begin_closing(vm.profiler.data);
  // This may be called from within a function, as by `os.exit`, which is never returned to.
  if (vm.activation != nullptr) {
    while (vm.activation != nullptr) deactivate(vm);
    vm.entry = nullptr;
    vm.nesting = 0;
  }
  close_thread(*vm.main_thread);
  vm.main_thread->top = vm.main_thread->frame->base;
  vm.closing = true;
  vm.collector.finalizers().collect_all();
  run_finalizers(vm);
  for (Attachment* attachment : {&vm.visitors, &vm.profiler, &vm.libraries}) {
    if (attachment->close != nullptr) attachment->close(vm, attachment->data);
  }
  free_state(vm);
}

lua_State* lua_newthread(lua_State* L) {
  Thread& parent = Thread::of(L);
  Thread& thread = *make_thread(*parent.vm);
  parent.push(Value::of(&thread));
  thread.open();
  thread.extra_space = parent.vm->main_thread->extra_space;
  thread.hook = parent.hook.load();
  thread.hook_mask = parent.hook_mask.load();
  thread.hook_countdown = thread.hook_period = parent.hook_period.load();
  collect_if_due(parent);
  return thread.state();
}

int lua_closethread(lua_State* L, lua_State* /*from*/) {
  return static_cast<int>(close_thread(Thread::of(L)));
}

int lua_resetthread(lua_State* L) { return static_cast<int>(close_thread(Thread::of(L))); }

lua_CFunction lua_atpanic(lua_State* L, lua_CFunction panicf) {
  return std::exchange(Thread::of(L).vm->panic, panicf);
}

lua_Number lua_version(lua_State* /*L*/) { return LUA_VERSION_NUM; }

lua_Alloc lua_getallocf(lua_State* L, void** ud) {
  const Allocator& allocator = Thread::of(L).vm->heap.allocator;
  if (ud != nullptr) *ud = allocator.context;
  return allocator.function;
}

void lua_setallocf(lua_State* L, lua_Alloc f, void* ud) {
  Thread::of(L).vm->heap.allocator = {f, ud};
}

void lua_setwarnf(lua_State* L, lua_WarnFunction f, void* ud) {
  Vm& vm = *Thread::of(L).vm;
  vm.warn = f;
  vm.warn_context = ud;
}

void lua_warning(lua_State* L, const char* msg, int tocont) {
  const Vm& vm = *Thread::of(L).vm;
  if (vm.warn != nullptr) vm.warn(vm.warn_context, msg, tocont);
}

// The limit is fixed, as it has been in stock Lua since 5.4.3.
int lua_setcstacklimit(lua_State* /*L*/, unsigned int /*limit*/) { return kMaxNesting; }
