// A coroutine, or a VM's main thread: a stack of values and a stack of frames.
//
// Both stacks move when they grow, and when the collector shrinks them. So after anything that may
// call a function or collect, pointers into them must be read again from the thread.
//
// Every slot holds a valid value, even above `top`: the collector clears those that it doesn't
// mark.
#pragma once

#include <atomic>
#include <boost/intrusive/slist_hook.hpp>
#include <cstddef>
#include <cstdint>

#include "runtime/frame.h"

struct lua_Debug;

namespace perilune {

// Numbered as in the C API.
enum class Status : std::uint8_t {
  Ok,
  Yield,
  RuntimeError,
  SyntaxError,
  OutOfMemory,
  HandlerError
};

struct Entry;

// A stretch of one thread's frames in the VM's whole call stack, which runs from coroutines through
// their resumers. A thread is in it twice if a coroutine calls back into its resumer.
struct Activation {
  Thread* thread;
  Activation* outer;              // null if the host started this one
  std::uint32_t first_frame;      // index in `thread`
  std::uint32_t outer_top_frame;  // index in `outer->thread` of its last frame under this stretch
  bool resumed;  // as a coroutine; otherwise C code called a function on the thread
};

// What is always free above `stack_limit`: room to call a metamethod or build an error.
inline constexpr std::size_t kSpareSlots = 8;
// What a native function may push without asking.
inline constexpr std::size_t kNativeSlots = 20;
inline constexpr std::size_t kMaxStackSlots = 1'000'000;

struct Thread : Object {
  using Hook = void (*)(lua_State*, lua_Debug*);

  Status status;
  bool hooks_allowed;  // not inside a hook or a finalizer
  bool overflowed;     // the room for handling a stack overflow is in use
  std::atomic<std::uint8_t> hook_mask;
  // The ABI puts the host's extra space just before the address of a lua_State.
  void* extra_space;

  // The first free slot. In a Lua frame it is set only for a varying number of values, and when the
  // interpreter calls out.
  Value* top;
  Frame* frame;
  Value* stack_limit;
  Frame* frames_end;
  Vm* vm;
  Upvalue* open_upvalues;  // highest first
  Value* stack;
  Frame* frames;
  std::uint32_t stack_size;
  // Slot indices, or 0. Each to-be-closed slot has the index of the one before in its spare bytes.
  std::uint32_t last_to_close;
  std::uint32_t error_handler;

  std::uint32_t unyieldable_calls;
  int protected_frames;
  int yielded_count;
  Entry* resume_entry;    // while it is running or resuming another
  Activation activation;  // likewise

  std::atomic<Hook> hook;
  std::atomic<int> hook_period;
  std::atomic<int> hook_countdown;
  // The values passed to or from the function that a call or return hook is about.
  std::uint16_t first_transferred;
  std::uint16_t transferred_count;

  std::uint64_t probe_data;  // starts as zero, and is the profiler's to use
  boost::intrusive::slist_member_hook<boost::intrusive::link_mode<boost::intrusive::normal_link>>
      siblings;

  static constexpr std::size_t kStateOffset = 16;
  lua_State* state() {
    return reinterpret_cast<lua_State*>(reinterpret_cast<char*>(this) + kStateOffset);
  }
  static Thread& of(lua_State* state) {
    return *reinterpret_cast<Thread*>(reinterpret_cast<char*>(state) - kStateOffset);
  }

  void push(const Value& value) { *top++ = value; }
  std::uint32_t index_of(const Value* slot) const {
    return static_cast<std::uint32_t>(slot - stack);
  }
  std::uint32_t depth() const { return static_cast<std::uint32_t>(frame - frames); }

  bool has_room(std::size_t slots) const {
    return stack_limit - top >= static_cast<std::ptrdiff_t>(slots);
  }
  bool can_grow_by(std::size_t slots) const {
    return !overflowed && index_of(top) + slots <= kMaxStackSlots;
  }
  // Assumes `can_grow_by`; false when memory runs out. The three after it raise instead.
  bool try_grow_stack(std::size_t slots);
  void grow_stack(std::size_t slots);
  void grow_frames();
  void begin_overflow();
  void end_overflow();
  // Gives back memory if either stack is mostly unused.
  void shrink();

  bool has_open_upvalues(const Value* level) const {
    return open_upvalues != nullptr && open_upvalues->location >= level;
  }
  bool has_to_close(const Value* level) const { return stack + last_to_close >= level; }
  // The open upvalue of a slot, made if need be.
  Upvalue* capture(Value* slot);
  void close_upvalues(const Value* level);

  // Gives it stacks. It must be reachable already, as this allocates.
  void open();
  void free_storage();

 private:
  std::size_t slots_in_use() const;
  void move_stack(void* block, std::size_t size);
  void move_frames(void* block, std::size_t count);
};

// A thread that is still to be opened.
Thread* make_thread(Vm& vm);

}  // namespace perilune
