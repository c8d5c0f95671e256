// The C API: controlling the collector.

#include <cstdarg>

#include <utility>
#include "vm/capi/slots.h"
#include "vm/interpreter/collection.h"

using namespace perilune;

namespace {

// Zero leaves a setting as it is.
void update_setting(int& setting, int value) {
  if (value != 0) setting = value;
}

int switch_mode(Vm& vm, bool generational) {
  const int previous = vm.collector.generational() ? LUA_GCGEN : LUA_GCINC;
  vm.collector.set_generational(generational);
  if (generational) run_finalizers(vm);
  return previous;
}

int control_collector(Vm& vm, int what, std::va_list arguments) {
  Collector& collector = vm.collector;
  CollectorSettings& settings = collector.settings;
  switch (what) {
    case LUA_GCSTOP: collector.set_running(false); return 0;
    case LUA_GCRESTART: collector.set_running(true); return 0;
    case LUA_GCISRUNNING: return collector.running();
    case LUA_GCCOUNT: return static_cast<int>(vm.heap.bytes_in_use() / 1024);
    case LUA_GCCOUNTB: return static_cast<int>(vm.heap.bytes_in_use() % 1024);
    case LUA_GCCOLLECT:
      collector.collect_all();
      run_finalizers(vm);
      return 0;
    case LUA_GCSTEP: {
      const std::size_t kilobytes = std::max(va_arg(arguments, int), 0);
      const bool finished = collector.step_on_request(kilobytes * 1024);
      run_finalizers(vm);
      return finished;
    }
    case LUA_GCSETPAUSE: return std::exchange(settings.pause, va_arg(arguments, int));
    case LUA_GCSETSTEPMUL: return std::exchange(settings.step_multiplier, va_arg(arguments, int));
    case LUA_GCGEN:
      update_setting(settings.minor_multiplier, va_arg(arguments, int));
      update_setting(settings.major_multiplier, va_arg(arguments, int));
      return switch_mode(vm, true);
    case LUA_GCINC:
      update_setting(settings.pause, va_arg(arguments, int));
      update_setting(settings.step_multiplier, va_arg(arguments, int));
      update_setting(settings.step_size_log2, va_arg(arguments, int));
      return switch_mode(vm, false);
    default: return -1;
  }
}

}  // namespace

int lua_gc(lua_State* L, int what, ...) {
  Vm& vm = *Thread::of(L).vm;
  if (vm.finalizing) return -1;
  vm.take_due_sample();
  std::va_list arguments;
  va_start(arguments, what);
  const int result = control_collector(vm, what, arguments);
  va_end(arguments);
  return result;
}
