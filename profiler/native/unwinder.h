// Walks a machine stack by the unwind tables, so it needs neither frame pointers nor privileges.
//
// It runs in a signal handler, which may have interrupted the loader or `malloc`, on a stack that
// may be damaged. So it takes no lock, allocates nothing, and reads through a MemoryReader. No
// unwinding library does all that: libunwind takes the loader's lock and keeps a pipe among the
// program's descriptors, libgcc faults on a bad stack, and libdw allocates and reads files.
//
// Each walk finds out anew which file an address belongs to, since a library may have been unloaded
// and another loaded in its place.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "profiler/native/unwind_tables.h"
#include "profiler/system/loaded_objects.h"
#include "profiler/system/machine.h"
#include "profiler/system/processes/memory_reader.h"

namespace perilune::profiler {

struct MachineFrame {
  // These stand in the place of an object's number.
  static constexpr std::uint32_t kGeneratedCode = UINT32_MAX, kUnknownObject = UINT32_MAX - 1;

  std::uint32_t object;
  // How far the function's start is from the object's. Without unwind tables, the instruction.
  std::uint32_t function;

  friend bool operator==(const MachineFrame&, const MachineFrame&) = default;
};

// It has no initial value, so that a large array of them takes memory only as it is used.
struct MachineStack {
  static constexpr std::size_t kMostFrames = 128;

  [[nodiscard]] std::span<const MachineFrame> frames() const { return {room.data(), size}; }

  std::size_t size;
  bool is_whole;                               // The walk reached the thread's first function.
  std::array<MachineFrame, kMostFrames> room;  // Innermost first.
};

// Each thread needs its own.
class Unwinder {
 public:
  explicit Unwinder(const ObjectFinder& finder) : finder_(finder) {}

  void walk(MachineState state, MachineStack& stack);
  void walk_from_here(MachineStack& stack);

  // Null for a frame in no known object.
  [[nodiscard]] const LoadedObject* object_of(MachineFrame frame) const {
    return frame.object < object_count_ ? &objects_[frame.object] : nullptr;
  }
  // Makes room for more. The frames of earlier walks lose their meaning.
  void forget_objects() { object_count_ = 0; }

 private:
  static constexpr std::size_t kMostObjects = 64, kKnownRules = 256;

  struct KnownRules {
    FileVersion file;
    std::uintptr_t instruction = 0;  // From the object's start, where no code is.
    FrameRules rules;
  };

  std::uint32_t number_of_object_at(std::uintptr_t address);
  std::optional<FrameRules> rules_at(const LoadedObject& object, std::uintptr_t instruction);
  std::optional<std::uintptr_t> apply(UnwindRule rule, const LoadedObject& object,
                                      const MachineState& state, std::uintptr_t frame);
  bool step_to_caller(const FrameRules& rules, const LoadedObject& object, MachineState& state);

  ObjectFinder finder_;
  MemoryReader memory_;
  std::array<LoadedObject, kMostObjects> objects_;
  std::array<bool, kMostObjects> is_in_this_walk_{};
  std::uint32_t object_count_ = 0;
  std::array<KnownRules, kKnownRules> known_rules_;
};

}  // namespace perilune::profiler
