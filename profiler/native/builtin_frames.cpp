#include "profiler/native/builtin_frames.h"

#include <algorithm>

namespace perilune::profiler {
namespace {

std::uintptr_t address_in_profiler() {
  return reinterpret_cast<std::uintptr_t>(&address_in_profiler);
}

}  // namespace

BuiltinFrames::BuiltinFrames(Unwinder& unwinder, const void* builtin, const void* interpreter)
    : unwinder_(unwinder),
      builtin_(reinterpret_cast<std::uintptr_t>(builtin)),
      interpreter_(reinterpret_cast<std::uintptr_t>(interpreter)) {}

bool BuiltinFrames::shares_object(MachineFrame frame, std::uintptr_t address) const {
  const LoadedObject* object = unwinder_.object_of(frame);
  return object != nullptr && object->holds(address);
}

bool BuiltinFrames::is_runtimes(MachineFrame frame) const {
  return shares_object(frame, interpreter_) || shares_object(frame, address_in_profiler());
}

std::span<const MachineFrame> BuiltinFrames::within(const MachineStack& stack) {
  const Frames frames = stack.frames();
  const auto builtin = std::ranges::find_if(frames, [this](MachineFrame frame) {
    const LoadedObject* object = unwinder_.object_of(frame);
    return object != nullptr && object->start + frame.function == builtin_;
  });
  return builtin != frames.end() ? Frames(frames.begin(), builtin + 1) : after_tail_call(stack);
}

// A builtin that ends in a tail call leaves no frame, so the runtime seems to have called whatever
// the builtin did. That function may in turn have called the runtime, and the runtime `malloc`.
BuiltinFrames::Frames BuiltinFrames::after_tail_call(const MachineStack& stack) {
  const Frames frames = stack.frames();
  const auto in_runtime = [this](MachineFrame frame) { return is_runtimes(frame); };
  const auto first_call = std::ranges::find_if(frames, in_runtime);
  if (first_call == frames.end()) return stack.is_whole ? Frames() : frames;

  for (auto call = first_call; call != frames.end(); ++call) {
    if (call == frames.begin() || !is_runtimes(*call)) continue;
    const auto callee = call - 1;
    if (is_runtimes(*callee) || !shares_object(*callee, builtin_)) continue;
    // Further out, it may as well be another builtin of that library, which has called a script.
    if (call != first_call && (!stack.is_whole || is_still_running({callee, frames.end()}))) break;
    return {frames.begin(), call};
  }
  return {frames.begin(), first_call};
}

bool BuiltinFrames::is_still_running(Frames outermost) {
  if (present_.size == 0) unwinder_.walk_from_here(present_);
  if (!present_.is_whole) return true;
  return outermost.size() <= present_.size &&
         std::ranges::equal(outermost, present_.frames().last(outermost.size()));
}

}  // namespace perilune::profiler
