#include "vm/interpreter/loader.h"

#include <algorithm>
#include <memory>
#include <new>

#include "runtime/entry.h"
#include "vm/chunk/chunk_format.h"
#include "vm/compiler/compiler.h"
#include "vm/interpreter/dispatch.h"
#include "vm/interpreter/formatting.h"
#include "vm/interpreter/names.h"
#include "vm/interpreter/protection.h"

namespace perilune {
namespace {

constexpr char kBinaryMark = '\x1b';

// Hands out consecutive zeroed arrays from `memory`, or only measures them if that is null.
class ArrayLayout {
 public:
  explicit ArrayLayout(void* memory) : memory_(static_cast<char*>(memory)) {}

  template <typename T>
  T* take(std::size_t count) {
    constexpr std::size_t kAlignment = std::max(alignof(T), InnerArray<T>::kAlignment);
    const std::size_t start = (size_ + kAlignment - 1) / kAlignment * kAlignment;
    size_ = start + count * sizeof(T);
    if (memory_ == nullptr) return nullptr;
    return static_cast<T*>(std::memset(memory_ + start, 0, size_ - start));
  }
  template <typename T>
  void place(InnerArray<T>& array, std::size_t count) {
    if (T* const items = take<T>(count)) array.place(items, count);
  }
  std::size_t size() const { return size_; }

 private:
  char* memory_;
  std::size_t size_ = 0;
};

// Makes the objects of one chunk. The collector is held meanwhile, as nothing reaches them yet.
class Instantiation {
 public:
  Instantiation(Vm& vm, const ChunkImage& chunk, std::span<String*> strings)
      : vm_(vm), chunk_(chunk), strings_(strings) {}

  Prototype* make_prototype(const FunctionImage& image);

 private:
  // Returns the room for the keys of its table sites.
  static std::int32_t* lay_out(ArrayLayout& layout, Prototype& prototype,
                               const FunctionImage& image);
  static void fill_table_sites(Prototype& prototype, const FunctionImage& image,
                               std::int32_t* keys);
  String* string(StringId id);
  Value constant(const ConstantImage& image);

  Vm& vm_;
  const ChunkImage& chunk_;
  std::span<String*> strings_;
  std::int32_t last_first_line_ = -1;
  std::uint32_t ordinal_ = 0;
};

String* Instantiation::string(StringId id) {
  if (id == StringId::None) return nullptr;
  const auto index = static_cast<std::size_t>(id);
  if (strings_[index] == nullptr) strings_[index] = make_string(vm_, chunk_.strings[index]);
  return strings_[index];
}

Value Instantiation::constant(const ConstantImage& image) {
  if (const auto* id = std::get_if<StringId>(&image)) return Value::of(string(*id));
  if (const auto* integer = std::get_if<std::int64_t>(&image)) return Value::of(*integer);
  if (const auto* number = std::get_if<double>(&image)) return Value::of(*number);
  if (const auto* truth = std::get_if<bool>(&image)) return Value::of(*truth);
  return kNil;
}

// The constants come straight after the instructions, which reach them by short offsets.
std::int32_t* Instantiation::lay_out(ArrayLayout& layout, Prototype& prototype,
                                     const FunctionImage& image) {
  std::size_t sites = 0;
  std::size_t keys = 0;
  for (const BaseInstruction& instruction : image.code) {
    if (instruction.op != Opcode::NewTable) continue;
    ++sites;
    if (instruction.b != kNoTemplate) keys += image.templates[instruction.b].keys.size();
  }
  layout.take<Instruction>(image.code.size());
  layout.place(prototype.constants, image.constants.size());
  layout.place(prototype.table_sites, sites);
  layout.place(prototype.children, image.children.size());
  layout.place(prototype.upvalues, image.upvalues.size());
  layout.place(prototype.locals, image.locals.size());
  layout.place(prototype.operand_names, image.operand_names.size());
  layout.place(prototype.base_code, image.code.size());
  layout.place(prototype.lines, image.lines.size());
  layout.place(prototype.jump_targets, image.code.size() / 8 + 1);
  return layout.take<std::int32_t>(keys);
}

void Instantiation::fill_table_sites(Prototype& prototype, const FunctionImage& image,
                                     std::int32_t* keys) {
  TableSite* site = prototype.table_sites.data();
  for (const BaseInstruction& instruction : image.code) {
    if (instruction.op != Opcode::NewTable) continue;
    site->items = static_cast<std::uint32_t>(instruction.c);
    site->has_template = instruction.b != kNoTemplate;
    if (site->has_template) {
      const TemplateImage& known = image.templates[instruction.b];
      site->other_keys = known.other_keys;
      site->keys = {keys, known.keys.size()};
      keys = std::ranges::copy(known.keys, keys).out;
    }
    ++site;
  }
}

Prototype* Instantiation::make_prototype(const FunctionImage& image) {
  Prototype measured{};
  ArrayLayout measure(nullptr);
  lay_out(measure, measured, image);
  const std::size_t size = sizeof(Prototype) + measure.size();
  if (size >= InnerArray<Value>::kReach) raise_out_of_memory(vm_);
  Prototype& prototype = *vm_.heap.make<Prototype>(Tag::Prototype, AllocationType::Code, size);
  prototype.has_counted_sites = false;
  ArrayLayout layout(prototype.code());
  std::int32_t* const template_keys = lay_out(layout, prototype, image);

  prototype.parameter_count = image.parameter_count;
  prototype.register_count = image.register_count;
  prototype.is_vararg = image.is_vararg;
  prototype.first_line = image.first_line;
  prototype.last_line = image.last_line;
  // Functions are made in the order in which they start.
  ordinal_ = image.first_line == last_first_line_ ? ordinal_ + 1 : 0;
  last_first_line_ = image.first_line;
  prototype.ordinal = ordinal_;
  prototype.source = string(chunk_.source);
  prototype.name = string(image.name);
  prototype.closure_counter = nullptr;
  prototype.probe_id = 0;
  prototype.counts = nullptr;
  prototype.frame_bytes = image.register_count * sizeof(Value);
  prototype.quick_argument_bytes =
      image.is_vararg ? UINT16_MAX : image.parameter_count * sizeof(Value);
  // No code has an address with the top bit set.
  prototype.identity = ++vm_.prototypes_made | std::uint64_t{1} << 63;

  std::ranges::copy(image.code, prototype.base_code.begin());
  std::ranges::copy(image.lines, prototype.lines.begin());
  std::ranges::transform(image.constants, prototype.constants.begin(),
                         [this](const ConstantImage& each) { return constant(each); });
  std::ranges::transform(image.upvalues, prototype.upvalues.begin(), [this](const auto& each) {
    return UpvalueInfo{string(each.name), each.capture};
  });
  std::ranges::transform(image.locals, prototype.locals.begin(), [this](const auto& each) {
    return LocalInfo{string(each.name), each.first, each.end};
  });
  std::ranges::transform(
      image.operand_names, prototype.operand_names.begin(), [this](const auto& each) {
        return OperandName{string(each.name), each.instruction, each.operand_register, each.kind};
      });
  std::ranges::transform(image.children, prototype.children.begin(),
                         [this](const FunctionImage& each) { return make_prototype(each); });
  fill_table_sites(prototype, image, template_keys);
  translate(vm_, prototype);
  if (vm_.line_probes != nullptr) vm_.line_probes->loaded(prototype);
  return &prototype;
}

Status push_function(Thread& thread, const ChunkImage& chunk) {
  Vm& vm = *thread.vm;
  std::vector<String*> strings(chunk.strings.size());
  ++vm.collector.holds;
  const Status status = guard(thread, [&] {
    Prototype* main = Instantiation(vm, chunk, strings).make_prototype(chunk.main);
    LuaFunction* function = make_lua_function(vm.heap, main);
    for (Upvalue*& upvalue : function->upvalues()) upvalue = make_closed_upvalue(vm.heap);
    thread.push(Value::of(function));
  });
  --vm.collector.holds;
  return status;
}

Status push_refusal(Thread& thread, const absl::Status& refusal, const char* binary_name) {
  const Status status = guard(thread, [&] {
    const std::string_view reason(refusal.message().data(), refusal.message().size());
    thread.push(Value::of(make_string(*thread.vm, reason)));
    if (binary_name == nullptr) return;
    push_formatted(thread, "%s: bad binary format (%s)", binary_name,
                   thread.top[-1].string()->data());
    thread.top[-2] = thread.top[-1];
    --thread.top;
  });
  return status == Status::Ok ? Status::SyntaxError : status;
}

Status load_or_throw(Thread& thread, std::string_view text, const char* chunk_name) {
  const bool binary = text.starts_with(kBinaryMark);
  const SourceLabel label = label_of_source(chunk_name);
  const absl::StatusOr<ChunkImage> chunk =
      binary
          ? read_chunk(text)
          : compiler::compile(text, {chunk_name, label.data(), kMaxNesting - thread.vm->nesting});
  if (!chunk.ok()) {
    const char* name = *chunk_name == '@' || *chunk_name == '=' ? chunk_name + 1 : chunk_name;
    if (*chunk_name == kBinaryMark) name = "binary string";
    return push_refusal(thread, chunk.status(), binary ? name : nullptr);
  }
  Status status = push_function(thread, *chunk);
  if (status != Status::Ok && thread.vm->collector.collect_in_emergency()) {
    status = push_function(thread, *chunk);
  }
  return status;
}

}  // namespace

Status load_chunk(Thread& thread, std::string_view text, const char* chunk_name) {
  Vm& vm = *thread.vm;
  const auto announce = [&vm](bool active) {
    vm.take_due_sample();
    if (vm.probes != nullptr) vm.probes->compiling(active);
  };
  const std::uint32_t level = thread.index_of(thread.top);
  Status status = Status::OutOfMemory;
  vm.charge(work::of_compiling(text.size()));
  announce(true);
  try {
    status = load_or_throw(thread, text, chunk_name);
  } catch (const std::bad_alloc&) {
    status = Status::OutOfMemory;
  }
  announce(false);
  if (status == Status::OutOfMemory) {
    thread.top = thread.stack + level;
    thread.push(vm.memory_message);
  }
  return status;
}

}  // namespace perilune
