#include "vm/compiler/function_builder.h"

#include <bit>
#include <utility>

#include "vm/compiler/jump_threading.h"
#include "vm/compiler/syntax_error.h"

namespace perilune::compiler {
namespace {

// A function with more constructors than this is data, whose records repeat a few layouts.
constexpr std::size_t kUnsharedTemplates = 32;
// A buffer longer than this is given away, to spare a copy of it.
constexpr std::size_t kMaxKeptBuffer = 4096;

template <typename T>
std::vector<T> take_contents(std::vector<T>& buffer) {
  if (buffer.size() > kMaxKeptBuffer) return std::exchange(buffer, {});
  std::vector<T> contents = buffer;
  buffer.clear();
  return contents;
}

}  // namespace

void FunctionBuilder::finish(FunctionImage& image) {
  thread_jumps(code_, lines_);
  image.register_count = static_cast<std::uint8_t>(register_count_);
  image.code = take_contents(code_);
  image.lines = take_contents(lines_);
  image.constants = take_contents(constants_);
  image.locals = take_contents(locals_);
  image.operand_names = take_contents(operand_names_);
  image.templates = std::exchange(templates_, {});
  if (!shared_templates_.empty()) shared_templates_.clear();
  ++serial_;
  top_ = 0;
  register_count_ = kMinRegisters;
  last_bound_ = 0;
}

void FunctionBuilder::grow_frame(int count, int line) {
  if (count > kMaxRegisters) throw SyntaxError{line, kTooManyRegisters};
  register_count_ = count;
}

void FunctionBuilder::emit_nils(int first, int count, int line) {
  if (position() > last_bound_) {
    BaseInstruction& last = code_.back();
    if (last.op == Opcode::LoadNil && last.a + last.b == first) {
      require_registers(first + count, line);
      last.b += count;
      last.live = static_cast<std::uint8_t>(std::max<int>(last.live, first + count));
      return;
    }
  }
  emit({Opcode::LoadNil, first, count}, line, first + count);
}

void FunctionBuilder::emit_jump(Operation operation, JumpTarget& target, int line,
                                int results_end) {
  operation.c = target.position != JumpTarget::kNone ? target.position
                                                     : std::exchange(target.last_jump, position());
  emit(operation, line, results_end);
}

void FunctionBuilder::bind(JumpTarget& target) {
  last_bound_ = target.position = position();
  while (target.last_jump != JumpTarget::kNone) {
    target.last_jump = std::exchange(code_[target.last_jump].c, target.position);
  }
}

std::size_t FunctionBuilder::begin_local(Symbol* name) {
  locals_.push_back({symbols_.id_of(name), static_cast<std::uint32_t>(position()), 0});
  return locals_.size() - 1;
}

template <typename Value>
std::int32_t FunctionBuilder::cached_constant(OwnedIndex& cache, Value value) {
  if (cache.owner != serial_) {
    cache = {serial_, static_cast<std::int32_t>(constants_.size())};
    constants_.emplace_back(value);
  }
  return cache.index;
}

std::int32_t FunctionBuilder::constant(const Literal& literal) {
  switch (literal.kind) {
    case ExpressionKind::String: return string_constant(literal.string);
    case ExpressionKind::Integer: {
      const std::int64_t value = literal.integer;
      const bool is_small = value >= 0 && value < kSmallIntegers;
      return cached_constant(is_small ? small_integers_[value] : integers_[value], value);
    }
    case ExpressionKind::Float:
      return cached_constant(floats_[std::bit_cast<std::uint64_t>(literal.number)], literal.number);
    case ExpressionKind::Nil: return cached_constant(nil_, std::monostate());
    default: return boolean_constant(literal.kind == ExpressionKind::True);
  }
}

std::int32_t FunctionBuilder::string_constant(Symbol* string) {
  return cached_constant(string->constant, symbols_.id_of(string));
}

std::int32_t FunctionBuilder::boolean_constant(bool value) {
  return cached_constant(booleans_[value ? 1 : 0], value);
}

std::int32_t FunctionBuilder::add_template(const TemplateImage& shape) {
  const auto index = static_cast<std::int32_t>(templates_.size());
  if (templates_.size() >= kUnsharedTemplates) {
    const auto [entry, is_new] =
        shared_templates_.try_emplace({shape.keys, shape.other_keys}, index);
    if (!is_new) return entry->second;
  }
  templates_.push_back(shape);
  return index;
}

}  // namespace perilune::compiler
