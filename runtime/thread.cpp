#include "runtime/thread.h"

#include <algorithm>
#include <cstring>

#include "runtime/vm.h"

namespace perilune {
namespace {

// Enough for a small function that calls a native one, such as `coroutine.yield`.
constexpr std::size_t kFirstStackSize = 40;
constexpr std::size_t kFirstFrameCount = 4;
// For the message handler of a stack overflow.
constexpr std::size_t kOverflowSlots = 400;

}  // namespace

Thread* make_thread(Vm& vm) {
  auto* thread = vm.heap.make<Thread>(Tag::Thread, AllocationType::Coroutine);
  new (thread) Thread{};
  thread->tag = Tag::Thread;
  thread->hooks_allowed = true;
  thread->vm = &vm;
  vm.collector.add_thread(*thread);
  return thread;
}

void Thread::open() {
  Heap& heap = vm->heap;
  frames = static_cast<Frame*>(
      heap.allocate_block(kFirstFrameCount * sizeof(Frame), AllocationType::Stack));
  frames_end = frames + kFirstFrameCount;
  move_stack(heap.allocate_block(kFirstStackSize * sizeof(Value), AllocationType::Stack),
             kFirstStackSize);
  top = stack + 1;
  frame = frames;
  *frame = Frame{};
  frame->base = top;
  frame->pc = vm->native_pc;
  frame->kind = FrameKind::Bottom;
  frame->reserved = kNativeSlots;
}

void Thread::free_storage() {
  if (stack != nullptr) vm->heap.free_block(stack, stack_size * sizeof(Value));
  if (frames != nullptr) vm->heap.free_block(frames, (frames_end - frames) * sizeof(Frame));
}

void Thread::move_stack(void* block, std::size_t size) {
  auto* moved = static_cast<Value*>(block);
  const std::size_t kept = std::min<std::size_t>(size, stack_size);
  for (std::size_t slot = kept; slot < size; ++slot) moved[slot].set_nil();
  if (stack != nullptr) {
    std::memcpy(block, stack, kept * sizeof(Value));  // with the slots' spare bytes
    top = moved + std::min<std::size_t>(index_of(top), size);
    for (Frame* each = frames; each <= frame; ++each) each->base = moved + index_of(each->base);
    for (Upvalue* open = open_upvalues; open != nullptr; open = open->next_open()) {
      open->location = moved + index_of(open->location);
    }
    vm->heap.free_block(stack, stack_size * sizeof(Value));
  }
  stack = moved;
  stack_size = static_cast<std::uint32_t>(size);
  stack_limit = stack + std::min(size - kSpareSlots, kMaxStackSlots);
}

bool Thread::try_grow_stack(std::size_t slots) {
  std::size_t size = std::max<std::size_t>(stack_size * 2, index_of(top) + slots + kSpareSlots);
  if (size >= kMaxStackSlots) size = kMaxStackSlots + kOverflowSlots + kSpareSlots;
  const auto allocate = [&] {
    return vm->heap.try_resize_block(nullptr, 0, size * sizeof(Value), AllocationType::Stack);
  };
  void* block = allocate();
  if (block == nullptr && vm->collector.collect_in_emergency()) block = allocate();
  if (block != nullptr) move_stack(block, size);
  return block != nullptr;
}

void Thread::grow_stack(std::size_t slots) {
  if (!try_grow_stack(slots)) raise_out_of_memory(*vm);
}

void Thread::begin_overflow() {
  if (stack_size < kMaxStackSlots) grow_stack(kMaxStackSlots);
  stack_limit = stack + stack_size - kSpareSlots;
  overflowed = true;
}

void Thread::end_overflow() {
  if (!overflowed || slots_in_use() > kMaxStackSlots) return;
  stack_limit = stack + kMaxStackSlots;
  overflowed = false;
}

// The old frames stay valid while the new block is allocated, for the heap's observer.
void Thread::move_frames(void* block, std::size_t count) {
  const std::size_t old_size = (frames_end - frames) * sizeof(Frame);
  Frame* const old_frames = frames;
  std::memcpy(block, frames, (depth() + 1) * sizeof(Frame));
  frame = static_cast<Frame*>(block) + depth();
  frames = static_cast<Frame*>(block);
  frames_end = frames + count;
  vm->heap.free_block(old_frames, old_size);
}

void Thread::grow_frames() {
  const std::size_t count = (frames_end - frames) * 2;
  move_frames(vm->heap.allocate_block(count * sizeof(Frame), AllocationType::Stack), count);
}

std::size_t Thread::slots_in_use() const {
  // A host may use the stack of a coroutine that an error stopped in a Lua function.
  std::size_t used = index_of(top) + (status > Status::Yield ? kNativeSlots : 0);
  for (const Frame* each = frames; each <= frame; ++each) {
    const std::size_t size = each->is_lua() ? each->prototype().register_count : each->reserved;
    used = std::max(used, index_of(each->base) + size);
  }
  return used;
}

void Thread::shrink() {
  if (frame == nullptr || overflowed) return;
  const auto allocate = [this](std::size_t bytes) {
    return vm->heap.try_resize_block(nullptr, 0, bytes, AllocationType::Stack);
  };
  const bool forced = vm->collector.stressed();
  if (forced || stack_size > 3 * std::max<std::size_t>(index_of(top), kFirstStackSize)) {
    const std::size_t size = (slots_in_use() + kSpareSlots) * (forced ? 2 : 3) / 2;
    if (size < kMaxStackSlots && (forced || size < stack_size / 2)) {
      if (void* block = allocate(size * sizeof(Value))) move_stack(block, size);
    }
  }
  const std::size_t count =
      std::max<std::size_t>((depth() + 1) * (forced ? 1 : 2), kFirstFrameCount);
  if (forced || frames + count * 2 < frames_end) {
    if (void* block = allocate(count * sizeof(Frame))) move_frames(block, count);
  }
}

Upvalue* Thread::capture(Value* slot) {
  Upvalue* above = nullptr;
  Upvalue* below = open_upvalues;
  while (below != nullptr && below->location > slot) {
    above = below;
    below = below->next_open();
  }
  if (below != nullptr && below->location == slot) return below;

  auto* upvalue = vm->heap.make<Upvalue>(Tag::Upvalue, AllocationType::Upvalue);
  upvalue->location = slot;
  upvalue->closed = Value::at(Tag::Nil, below);
  if (above == nullptr) return open_upvalues = upvalue;
  above->closed = Value::at(Tag::Nil, upvalue);
  return upvalue;
}

void Thread::close_upvalues(const Value* level) {
  while (has_open_upvalues(level)) {
    Upvalue* upvalue = open_upvalues;
    open_upvalues = upvalue->next_open();
    upvalue->closed = *upvalue->location;
    upvalue->location = &upvalue->closed;
    vm->collector.barrier(upvalue, upvalue->closed);
  }
}

}  // namespace perilune
