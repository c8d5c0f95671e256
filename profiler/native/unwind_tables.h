// Reads the unwind tables, `.eh_frame`, that compilers emit for C as well as C++.
//
// For each instruction of a function, they say how to get the caller's registers back. The rules
// start from the frame's address (DWARF's CFA), which is the caller's stack pointer. A typical set
// is "the frame is at rsp + 32, the return address at frame - 8, and rbx at frame - 16".
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "profiler/system/loaded_objects.h"
#include "profiler/system/machine.h"

namespace perilune::profiler {

struct UnwindRule {
  enum class Kind : std::uint8_t {
    Unchanged,
    Undefined,
    SavedAtOffset,  // From the frame's address, as is the next.
    IsOffset,
    IsRegisterPlusOffset,
    SavedAtExpression,
    IsExpression,
  };

  Kind kind = Kind::Unchanged;
  std::uint8_t base = 0;   // The register.
  std::int32_t value = 0;  // The offset, or how far the expression is from the object's start.
};

// Nothing in them depends on where the object is loaded.
struct FrameRules {
  UnwindRule frame;
  std::array<UnwindRule, MachineState::kRegisters> registers;
  std::uint32_t function = 0;  // How far its first instruction is from the object's start.
  std::uint8_t return_register = 0;
  bool is_signal_frame = false;  // Its "caller" was interrupted, and made no call.
};

// None if the object has no sound entry for `instruction`. Safe in a signal handler.
std::optional<FrameRules> find_frame_rules(MemoryReader& memory, const LoadedObject& object,
                                           std::uintptr_t instruction);

}  // namespace perilune::profiler
