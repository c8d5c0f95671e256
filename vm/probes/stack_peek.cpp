#include "vm/probes/stack_peek.h"

#include "introspection/shown_source.h"
#include "runtime/vm.h"

namespace perilune::probes {
namespace {

using profiler::ListedThread;
using profiler::PeekedFrame;
using profiler::PeekedStack;

// These bound the work on memory that is not what it should be.
constexpr std::ptrdiff_t kMostPeekedFrames = 200;
constexpr std::size_t kMostPeekedThreads = 1'000'000;
constexpr std::size_t kMostOperandNames = 100'000;

template <typename Type>
std::uintptr_t number_of(const Type* address) {
  return reinterpret_cast<std::uintptr_t>(address);
}

std::size_t index_of(const Instruction* pc, const Prototype* prototype) {
  return (number_of(pc) - number_of(prototype) - sizeof(Prototype)) / sizeof(Instruction);
}

std::ptrdiff_t depth_of(const Thread& thread) {
  return static_cast<std::ptrdiff_t>((number_of(thread.frame) - number_of(thread.frames)) /
                                     sizeof(Frame));
}

}  // namespace

// Its pointers lead into the state, and are never followed. It is all zero if it couldn't be read.
template <typename Type>
class StackPeek::Copy {
 public:
  Copy(profiler::MemoryReader& memory, const void* from, std::ptrdiff_t index = 0)
      : original_(number_of(from) + (static_cast<std::size_t>(index) * sizeof(Type))),
        is_read_(memory.copy(original_, bytes_.data(), bytes_.size())) {
    if (!is_read_) bytes_ = {};
  }

  explicit operator bool() const { return is_read_; }
  Type& operator*() { return *std::launder(reinterpret_cast<Type*>(bytes_.data())); }
  Type* operator->() { return &**this; }
  // Where the original of one of its members has its items.
  template <typename Item>
  const void* items_of(const InnerArray<Item>& member) const {
    return reinterpret_cast<const void*>(original_ + number_of(member.data()) - number_of(&bytes_));
  }

 private:
  std::uintptr_t original_;
  alignas(Type) std::array<std::byte, sizeof(Type)> bytes_{};
  bool is_read_;
};

std::uint64_t StackPeek::layout() {
  std::uint64_t hash = 0;
  for (const std::size_t size : {sizeof(Vm), sizeof(Collector), sizeof(Heap), sizeof(Thread),
                                 sizeof(Frame), sizeof(Prototype), sizeof(BaseCode::Short)}) {
    hash = (hash * 1'000'003) + size;
  }
  return hash;
}

StackPeek::StackPeek(long process, const void* vm, NameNative name_native)
    : vm_(vm), name_native_(name_native) {
  memory_.start_afresh(process);
}

std::string StackPeek::text_of(const void* string) {
  Copy<String> header(memory_, string);
  std::string text(std::min(header->length, profiler::kMaxNameBytes), '\0');
  return memory_.copy(number_of(string) + sizeof(String), text.data(), text.size()) ? text : "";
}

std::string StackPeek::name_at_call(const void* caller_frame) {
  Copy<Frame> caller(memory_, caller_frame);
  if (!caller || !caller->is_lua()) return {};
  Copy<LuaFunction> function(memory_, Copy<Value>(memory_, caller->base, -1)->pointer());
  Copy<Prototype> prototype(memory_, function->prototype);
  const std::size_t index = index_of(caller->pc, function->prototype);
  if (index >= prototype->base_code.size()) return {};
  Copy<BaseCode::Short> call(memory_, prototype.items_of(prototype->base_code.instructions),
                             static_cast<std::ptrdiff_t>(index));
  const auto count =
      static_cast<std::ptrdiff_t>(std::min(prototype->operand_names.size(), kMostOperandNames));
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    Copy<OperandName> operand(memory_, prototype.items_of(prototype->operand_names), i);
    if (operand->instruction == index && operand->operand_register == call->a) {
      return text_of(operand->name);
    }
  }
  return {};
}

void StackPeek::add_frame(const void* address, PeekedStack& stack) {
  Copy<Frame> frame(memory_, address);
  if (!frame || !frame->is_function()) return;
  Copy<Value> value(memory_, frame->base, -1);
  PeekedFrame peeked;
  profiler::Function& function = peeked.function;
  if (value->tag == Tag::LuaFunction) {
    const Prototype* const at = Copy<LuaFunction>(memory_, value->pointer())->prototype;
    Copy<Prototype> prototype(memory_, at);
    if (!prototype || prototype->tag != Tag::Prototype) return;
    peeked.id = static_cast<profiler::FunctionId>(prototype->probe_id);
    function.name = text_of(prototype->name);
    function.line = static_cast<std::uint32_t>(prototype->first_line);
    function.last_line = static_cast<std::uint32_t>(prototype->last_line);
    function.ordinal = prototype->ordinal;
    introspection::describe_script(function, prototype->source ? text_of(prototype->source) : "=?");
    const std::size_t index = index_of(frame->pc, at);
    const auto& [distances, numbers] = prototype->lines;
    const auto item = static_cast<std::ptrdiff_t>(index);
    if (index < distances.size()) {
      peeked.line =
          function.line + *Copy<std::uint8_t>(memory_, prototype.items_of(distances), item);
    } else if (index < numbers.size()) {
      peeked.line = *Copy<std::uint32_t>(memory_, prototype.items_of(numbers), item);
    }
  } else if (value->is_native()) {
    function.kind = profiler::FunctionKind::Builtin;
    function.name = name_at_call(reinterpret_cast<const void*>(number_of(address) - sizeof(Frame)));
    name_native_(value->tag == Tag::LightFunction
                     ? value->bits
                     : reinterpret_cast<std::uintptr_t>(
                           Copy<NativeClosure>(memory_, value->pointer())->function),
                 peeked);
    if (peeked.id == profiler::FunctionId::Root) return;
    if (function.name.empty()) function.name = "<anonymous>";
  } else {
    return;
  }
  stack.push_back(std::move(peeked));
}

void StackPeek::add_frames(const void* address, PeekedStack& stack) {
  Copy<Thread> thread(memory_, address);
  const std::uintptr_t first = number_of(thread->frames);
  const std::ptrdiff_t depth = depth_of(*thread);
  for (std::ptrdiff_t index = depth; index > 0; --index) {
    if (depth - index == kMostPeekedFrames / 2 && index > kMostPeekedFrames / 2) {
      index = kMostPeekedFrames / 2;
      stack.push_back({.function = {.name = "(truncated)"}});
    }
    add_frame(
        reinterpret_cast<const void*>(first + (static_cast<std::size_t>(index) * sizeof(Frame))),
        stack);
  }
}

PeekedStack StackPeek::running_stack() {
  PeekedStack stack;
  std::vector<const Thread*> seen;
  const Activation* next = Copy<Vm>(memory_, vm_)->activation;
  for (std::ptrdiff_t steps = 0; next != nullptr && steps < kMostPeekedFrames; ++steps) {
    Copy<Activation> activation(memory_, next);
    next = activation->outer;
    if (std::ranges::count(seen, activation->thread) != 0) continue;
    add_frames(seen.emplace_back(activation->thread), stack);
  }
  return stack;
}

std::vector<const Thread*> StackPeek::find_threads() {
  Copy<Vm> vm(memory_, vm_);
  const auto* const head = vm->collector.threads().end().pointed_node();
  const std::uintptr_t end = number_of(vm_) + number_of(head) - number_of(&*vm);
  Copy<Thread> main(memory_, vm->main_thread);
  const std::uintptr_t link_offset = number_of(&main->siblings) - number_of(&*main);

  std::vector<const Thread*> threads;
  std::uintptr_t link = number_of(head->next_);
  for (std::size_t steps = 0; link != 0 && link != end && steps < kMostPeekedThreads; ++steps) {
    threads.push_back(reinterpret_cast<const Thread*>(link - link_offset));
    link = number_of(Copy<Thread>(memory_, threads.back())->siblings.next_);
  }
  return threads;
}

std::vector<ListedThread> StackPeek::all_threads() {
  Copy<Vm> vm(memory_, vm_);
  std::vector<ListedThread> threads;
  for (const Thread* address : find_threads()) {
    Copy<Thread> thread(memory_, address);
    ListedThread listed{.is_main = address == vm->main_thread};
    if (thread->status > Status::Yield) continue;
    if (thread->status == Status::Ok) {
      listed.status =
          address == vm->thread ? ListedThread::Status::Running : ListedThread::Status::Resuming;
    }
    add_frames(address, listed.stack);
    if (listed.is_main || !listed.stack.empty()) threads.push_back(std::move(listed));
  }
  return threads;
}

std::optional<std::vector<StackPeek::CountedCall>> StackPeek::counted_calls() {
  if (!Copy<Vm>(memory_, vm_)) return std::nullopt;
  std::vector<CountedCall> calls;
  for (const Thread* address : find_threads()) {
    Copy<Thread> thread(memory_, address);
    if (!thread || std::cmp_greater(depth_of(*thread), 2 * kMaxStackSlots)) return std::nullopt;
    for (std::ptrdiff_t index = depth_of(*thread); index > 0; --index) {
      Copy<Frame> frame(memory_, thread->frames, index);
      if (!frame) return std::nullopt;
      if (!frame->is_lua()) continue;
      const Prototype* const at =
          Copy<LuaFunction>(memory_, Copy<Value>(memory_, frame->base, -1)->pointer())->prototype;
      calls.push_back({Copy<Prototype>(memory_, at)->counts, index_of(frame->pc, at)});
    }
  }
  return calls;
}

bool StackPeek::is_in_lua_function() {
  Copy<Thread> thread(memory_, Copy<Vm>(memory_, vm_)->thread);
  Copy<Frame> top(memory_, thread->frame);
  return top && top->is_lua();
}

}  // namespace perilune::probes
