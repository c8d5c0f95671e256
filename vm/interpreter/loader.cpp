#include "vm/interpreter/loader.h"

#include <algorithm>
#include <cstring>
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

// Where the arrays of a function's prototype go.
class PrototypePlan {
 public:
  explicit PrototypePlan(const FunctionImage& image) : image_(image) {
    for (const BaseInstruction& instruction : image.code) {
      if (!BaseCode::is_short(instruction)) has_short_code_ = false;
      if (instruction.op != Opcode::NewTable) continue;
      ++sites_;
      if (instruction.b != kNoTemplate) keys_ += image.templates[instruction.b].keys.size();
    }
    has_short_lines_ = std::ranges::all_of(image.lines, [&](std::int32_t line) {
      return LineTable::is_short(line, image.first_line);
    });
  }

  [[nodiscard]] std::size_t array_bytes() const {
    Prototype unused;
    ArrayLayout measure(nullptr);
    lay_out(measure, unused);
    return measure.size();
  }

  // Returns the room for the keys of its table sites. The constants come straight after the
  // instructions, which reach them by short offsets.
  [[gnu::always_inline]] std::int32_t* lay_out(ArrayLayout& layout, Prototype& prototype) const {
    layout.take<Instruction>(image_.code.size());
    layout.place(prototype.constants, image_.constants.size());
    layout.place(prototype.table_sites, sites_);
    layout.place(prototype.children, image_.children.size());
    layout.place(prototype.upvalues, image_.upvalues.size());
    layout.place(prototype.locals, image_.locals.size());
    layout.place(prototype.operand_names, image_.operand_names.size());
    prototype.base_code.lay_out(layout, image_.code.size(), has_short_code_);
    prototype.lines.lay_out(layout, image_.lines.size(), has_short_lines_);
    layout.place(prototype.jump_targets, (image_.code.size() / 8) + 1);
    return layout.take<std::int32_t>(keys_);
  }

 private:
  const FunctionImage& image_;
  std::size_t sites_ = 0;
  std::size_t keys_ = 0;
  bool has_short_code_ = true;
  bool has_short_lines_ = true;
};

// Makes the objects of one chunk. The collector is held meanwhile, as nothing reaches them yet.
class Instantiation {
 public:
  Instantiation(Vm& vm, const ChunkImage& chunk, std::span<String*> strings)
      : vm_(vm), chunk_(chunk), strings_(strings) {}

  Prototype* make_prototype(const FunctionImage& image);

 private:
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
  const PrototypePlan plan(image);
  const std::size_t size = sizeof(Prototype) + plan.array_bytes();
  if (size >= InnerArray<Value>::kReach) raise_out_of_memory(vm_);
  Prototype& prototype = *vm_.heap.make<Prototype>(Tag::Prototype, AllocationType::Code, size);
  prototype.has_counted_sites = false;
  std::memset(prototype.code(), 0, size - sizeof(Prototype));
  ArrayLayout layout(prototype.code());
  std::int32_t* const template_keys = plan.lay_out(layout, prototype);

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

  prototype.base_code.fill(image.code);
  prototype.lines.fill(image.lines, image.first_line);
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
  const std::uint32_t level = thread.index_of(thread.top);
  Status status = Status::OutOfMemory;
  vm.charge(work::of_compiling(text.size()));
  vm.take_due_sample();
  if (vm.probes != nullptr) vm.probes->compiling(text);
  try {
    status = load_or_throw(thread, text, chunk_name);
  } catch (const std::bad_alloc&) {
    status = Status::OutOfMemory;
  }
  vm.take_due_sample();
  if (vm.probes != nullptr) vm.probes->compiled();
  if (status == Status::OutOfMemory) {
    thread.top = thread.stack + level;
    thread.push(vm.memory_message);
  }
  return status;
}

}  // namespace perilune
