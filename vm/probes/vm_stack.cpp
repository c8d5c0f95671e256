#include "vm/probes/vm_stack.h"

#include <algorithm>
#include <utility>

namespace perilune::probes {
namespace {

using profiler::FunctionId;

// 0 for a C function, or without debug information.
std::uint32_t current_line(const Frame& frame) {
  if (!frame.is_lua()) return 0;
  return static_cast<std::uint32_t>(std::max(frame.prototype().line_of(frame.pc), 0));
}

}  // namespace

FunctionId VmStack::function_of(const Value& function, const Frame* caller) {
  if (function.is_native()) return natives_.id_of(function, caller);
  if (function.tag != Tag::LuaFunction) return FunctionId::None;
  return scripts_.id_of(*function.lua_function()->prototype);
}

void VmStack::walk(profiler::StackWalk& walk) {
  std::uint32_t top = vm_.thread->depth();
  bool begins_coroutine = true;
  for (const Activation* each = vm_.activation; each != nullptr; each = each->outer) {
    if (begins_coroutine && !walk.begin_coroutine(coroutine_of(each))) return;
    const std::uint32_t offset = position_offset(each);
    for (std::uint32_t index = top; index >= each->first_frame && index != 0; --index) {
      const Frame& frame = each->thread->frames[index];
      const FunctionId function = function_of(frame);
      if (function == FunctionId::None) continue;
      if (!walk.add_frame(function, index + offset, walk.wants_line() ? current_line(frame) : 0)) {
        return;
      }
    }
    top = each->outer_top_frame;
    begins_coroutine = each->resumed;
  }
  if (begins_coroutine) walk.begin_coroutine(&profiler_.main_coroutine());
}

template <typename Visit>
void VmStack::for_each_function(Visit visit) {
  std::uint32_t top = vm_.thread->depth();
  for (const Activation* each = vm_.activation; each != nullptr; each = each->outer) {
    for (std::uint32_t index = top; index >= each->first_frame && index != 0; --index) {
      const Frame& frame = each->thread->frames[index];
      const FunctionId function = function_of(frame);
      if (function != FunctionId::None && !visit(frame, function)) return;
    }
    top = each->outer_top_frame;
  }
}

Place VmStack::innermost_place() {
  Place place;
  for_each_function([&](const Frame& frame, FunctionId function) {
    if (place.function == FunctionId::Root) place.function = function;
    if (const std::uint32_t line = current_line(frame); line != 0) place.where = {function, line};
    return !frame.is_lua();
  });
  return place;
}

FunctionId VmStack::innermost_function() {
  FunctionId innermost = FunctionId::Root;
  for_each_function([&](const Frame&, FunctionId function) {
    innermost = function;
    return false;
  });
  return innermost;
}

void VmStack::add_coroutine(Thread& thread) {
  // Before its first resume, the body waits at the bottom of its stack.
  const Value* first = thread.depth() > 0 ? &thread.frames[1].function() : thread.frames[0].base;
  const FunctionId body =
      first < thread.top || thread.depth() > 0 ? function_of(*first, nullptr) : FunctionId::None;
  thread.probe_data = reinterpret_cast<std::uintptr_t>(
      profiler_.create_coroutine(body != FunctionId::None ? body : FunctionId::Other));
}

void VmStack::release_coroutine(Thread& thread) {
  auto* coroutine = reinterpret_cast<profiler::Coroutine*>(std::exchange(thread.probe_data, 0));
  if (coroutine != nullptr) profiler_.release_coroutine(*coroutine);
}

}  // namespace perilune::probes
