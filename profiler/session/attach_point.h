// The place in a process through which perilune-attach talks to it.
//
// It is only a variable, which the tool finds by its mark, and reads and writes from outside. So it
// needs no thread, socket or signal. The tool leaves a request here and then summons each state,
// which answers at its next safe point. The tool holds a lease, and when that runs out all is
// undone, so the tool may be killed at any moment.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "profiler/core/ids.h"

namespace perilune::profiler {

// The open states of our VM. It is a chain of blocks that are never freed, so it needs no lock.
struct StateSlots {
  std::array<std::atomic<std::uintptr_t>, 255> states{};
  std::atomic<StateSlots*> next = nullptr;
};

struct AttachPoint {
  using Mark = std::array<char, 16>;
  static constexpr Mark kMark = {"\x89perilune-point"};
  // It changes with anything below, or with the messages.
  static constexpr std::uint64_t kProtocol = 1;

  enum class Task : std::uint32_t { Profile, Stacks, Heap };

  // These three are the same in every version.
  Mark mark = kMark;
  const AttachPoint* self = nullptr;
  std::uint64_t protocol = kProtocol;

  // To summon a state of our VM: write 1 at the first offset, and then `trap` at the second.
  std::atomic<std::uintptr_t> summons_offset = 0, handlers_offset = 0, trap = 0;
  std::atomic<std::uint64_t> vm_layout = 0;
  StateSlots* slots = nullptr;
  // The agent summons its states itself.
  std::atomic<std::uint64_t> agent_states = 0;

  // The tool writes these. A request is whole once `serial` has changed.
  std::atomic<Nanoseconds> lease_until = 0;    // Since the Unix epoch, as is the next.
  std::atomic<Nanoseconds> summons_until = 0;  // Until then, no state that is listed may be freed.
  Task task = Task::Profile;
  std::array<char, 1024> flags{};
  std::atomic<std::uint64_t> serial = 0;
  std::atomic<std::uint64_t> finished_serial = 0;  // Asks for the rest of that profile.
  std::atomic<std::uint64_t> batches_taken = 0;

  // The target writes these. A batch of messages stays until it is taken.
  std::atomic<std::uint64_t> states_at_work = 0;
  std::atomic<std::uint64_t> batch_serial = 0, batch_address = 0, batch_size = 0;
  std::atomic<std::uint64_t> batches_sent = 0;
};

// `size` bytes follow it.
struct VisitMessage {
  enum class Kind : std::uint64_t {
    Answered,  // That state is being profiled. Any text is a note for the user.
    Part,      // A capture of one part.
    Text,      // That state's stacks.
    Failure,
    Finished,
  };

  Kind kind;
  std::uint64_t state;
  std::uint64_t size;
};

AttachPoint& attach_point();

// Null if there is no memory, and the state then can't be attached to.
std::atomic<std::uintptr_t>* list_state(const void* state) noexcept;
// Afterwards the state may be freed.
void unlist_state(std::atomic<std::uintptr_t>& slot) noexcept;

}  // namespace perilune::profiler
