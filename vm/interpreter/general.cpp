#include "vm/interpreter/general.h"

#include <array>
#include <utility>

#include "vm/interpreter/calls.h"
#include "vm/interpreter/closing.h"
#include "vm/interpreter/collection.h"
#include "vm/interpreter/construction.h"
#include "vm/interpreter/errors.h"
#include "vm/interpreter/loops.h"
#include "vm/interpreter/operations.h"
#include "vm/interpreter/packed_tables.h"

namespace perilune {
namespace {

// The running frame's current instruction.
class Step {
 public:
  [[gnu::always_inline]] Step(Thread& thread, Instruction* pc, Prototype& prototype)
      : thread_(thread),
        pc_(pc),
        base_(thread.frame->base),
        prototype_(prototype),
        instruction_(prototype.base_of(pc)) {}

  // `op` is the instruction's own, as a constant.
  [[gnu::always_inline]] inline Instruction* execute(Opcode op);
  Instruction* finish();

 private:
  Value& a() const { return base_[instruction_.a]; }
  const Value& b() const { return prototype_.operand(base_, instruction_.b); }
  const Value& c() const { return prototype_.operand(base_, instruction_.c); }
  const Value& constant(std::int32_t index) const { return prototype_.constants[index]; }
  Upvalue& upvalue(int index) const { return *base_[-1].lua_function()->upvalues()[index]; }

  // A sample that is due is taken here, so that the time goes to this instruction's line.
  [[gnu::always_inline]] Instruction* next() const {
    thread_.vm->take_due_sample();
    return pc_ + 1;
  }
  [[gnu::always_inline]] Instruction* next_after_allocating() const {
    collect_if_due(thread_);
    return next();
  }
  [[gnu::always_inline]] Instruction* jump_if(bool taken) const {
    thread_.vm->take_due_sample();
    if (taken && thread_.vm->counts_lines) prototype_.count_jump(pc_);
    return taken ? prototype_.code() + instruction_.c : pc_ + 1;
  }
  // Calls the metamethod that an operation has pushed, if it has.
  [[gnu::always_inline]] Instruction* proceed(Value* metamethod, int results) const {
    if (metamethod == nullptr) return next();
    return start_call(thread_, metamethod, Frame::wanting(results) | Frame::kIsMetamethod);
  }

  [[gnu::always_inline]] Instruction* get(const Value& object, const Value& key) const {
    return proceed(begin_get(thread_, object, key, a()), 1);
  }
  [[gnu::always_inline]] Instruction* set(const Value& object, const Value& key,
                                          bool literal) const {
    const KeyOrigin origin = literal ? KeyOrigin::Literal : KeyOrigin::Computed;
    Value* metamethod = begin_set(thread_, object, key, c(), origin);
    return metamethod != nullptr ? start_call(thread_, metamethod, Frame::wanting(0)) : next();
  }
  Table& table_under_construction() const;
  [[gnu::always_inline]] inline Instruction* compare(Metamethod relation, const Value& left,
                                                     const Value& right) const;
  [[gnu::always_inline]] inline Instruction* conclude_comparison(bool holds) const;
  Instruction* unpack_table() const;
  Instruction* concat() const;
  Instruction* close() const;
  Instruction* return_values() const;
  Instruction* copy_varargs() const;
  // Makes `top` the end of the `b` values from `first`, unless it is already.
  void delimit(Value* first) const {
    if (instruction_.b != kMultiple) thread_.top = first + instruction_.b;
  }

  Thread& thread_;
  Instruction* const pc_;
  Value* const base_;
  Prototype& prototype_;
  const BaseInstruction instruction_;
};

// Only the debug library can have put anything else there.
Table& Step::table_under_construction() const {
  if (!a().is_table()) raise_type_error(thread_, a(), "index");
  return *a().table();
}

Instruction* Step::compare(Metamethod relation, const Value& left, const Value& right) const {
  bool result = false;
  Value* metamethod = begin_compare(thread_, relation, left, right, result);
  if (metamethod == nullptr) return conclude_comparison(result);
  if (!result) thread_.frame->flags |= Frame::kNegates;
  return proceed(metamethod, 1);
}

Instruction* Step::conclude_comparison(bool holds) const {
  const bool as_flagged = holds == (instruction_.flag != 0);
  if (instruction_.op > Opcode::LessEqual) return jump_if(as_flagged);
  a().set_boolean(as_flagged);
  return next();
}

Instruction* Step::unpack_table() const {
  pc_->pointer<TableSite>()->unwatched = 0;  // so that the handler always comes here
  push_packed_table(thread_, constant(instruction_.c).string()->view());
  thread_.frame->base[instruction_.a] = *--thread_.top;
  return next_after_allocating();
}

Instruction* Step::concat() const {
  if (Value* metamethod = begin_concat(thread_, base_ + instruction_.b))
    return proceed(metamethod, 1);
  a() = base_[instruction_.b];
  thread_.top = std::max(thread_.top, &a() + 1);
  return next_after_allocating();
}

Instruction* Step::close() const {
  thread_.close_upvalues(&a());
  if (!thread_.has_to_close(&a())) return next();
  Value* metamethod = push_close_call(thread_, kNil);
  // After the last variable nothing is left to finish, which allows a quick return.
  const std::uint32_t unfinished = thread_.has_to_close(&a()) ? Frame::kIsMetamethod : 0;
  return start_call(thread_, metamethod, Frame::wanting(0) | unfinished);
}

// The results stay below `top` while variables are closed.
Instruction* Step::return_values() const {
  thread_.close_upvalues(base_);
  if (thread_.has_to_close(base_)) return proceed(push_close_call(thread_, kNil), 0);
  const auto count = instruction_.b == kMultiple ? thread_.top - &a() : instruction_.b;
  return finish_call(thread_, &a(), static_cast<int>(count));
}

Instruction* Step::copy_varargs() const {
  const auto count = static_cast<int>(thread_.frame->vararg_count);
  if (instruction_.c == kMultiple) {
    ensure_stack(thread_, count);
    thread_.vm->charge(work::of_values(count));
  }
  const Frame& frame = *thread_.frame;
  thread_.top = move_results(frame.base + instruction_.a, varargs_of(frame), count, instruction_.c);
  return next();
}

Instruction* Step::execute(Opcode op) {
  const BaseInstruction& i = instruction_;
  synchronise(thread_, pc_, op, i);
  Vm& vm = *thread_.vm;
  switch (op) {
    case Opcode::Move: a() = b(); return next();
    case Opcode::LoadConstant: a() = constant(i.b); return next();
    case Opcode::LoadNil: move_results(&a(), nullptr, 0, i.b); return next();
    case Opcode::GetUpvalue: a() = *upvalue(i.b).location; return next();
    case Opcode::SetUpvalue:
      *upvalue(i.b).location = a();
      vm.collector.barrier(&upvalue(i.b), a());
      return next();

    case Opcode::GetUpvalueField: return get(*upvalue(i.b).location, constant(i.c));
    case Opcode::SetUpvalueField: return set(*upvalue(i.a).location, constant(i.b), true);
    case Opcode::GetIndex: return get(b(), c());
    case Opcode::SetIndex: return set(a(), b(), is_constant_operand(i.b));
    case Opcode::GetMethod: (&a())[1] = b(); return get(b(), constant(i.c));

    case Opcode::NewTable:
      if (makes_packed_table(i)) return unpack_table();
      pc_->pointer<TableSite>()->construct(vm, prototype_, a());
      return next_after_allocating();
    case Opcode::InitField:
      table_under_construction().set(vm, constant(i.b), c(), KeyOrigin::Literal);
      return next();
    case Opcode::InitList:
      delimit(&a() + 1);
      table_under_construction();
      fill_list(vm, &a(), i.c, static_cast<std::uint32_t>(thread_.top - &a() - 1));
      return next();

    case Opcode::Not: a().set_boolean(!b().is_true()); return next();
    case Opcode::Length: return proceed(begin_length(thread_, b(), a()), 1);
    case Opcode::Concat: thread_.top = base_ + i.b + i.c; return concat();
    case Opcode::Equal: return compare(Metamethod::Equal, b(), c());
    case Opcode::Less: return compare(Metamethod::Less, b(), c());
    case Opcode::LessEqual: return compare(Metamethod::LessEqual, b(), c());

    case Opcode::Jump: return jump_if(true);
    case Opcode::JumpIf: return conclude_comparison(a().is_true());
    case Opcode::MoveAndJumpIf:
      if (b().is_true() != (i.flag != 0)) return next();
      a() = b();
      return jump_if(true);
    case Opcode::JumpIfEqual: return compare(Metamethod::Equal, a(), b());
    case Opcode::JumpIfLess: return compare(Metamethod::Less, a(), b());
    case Opcode::JumpIfLessEqual: return compare(Metamethod::LessEqual, a(), b());
    case Opcode::JumpIfGreater: return compare(Metamethod::Less, b(), a());
    case Opcode::JumpIfGreaterEqual: return compare(Metamethod::LessEqual, b(), a());

    case Opcode::Call: delimit(&a() + 1); return start_call(thread_, &a(), Frame::wanting(i.c));
    case Opcode::TailCall: delimit(&a() + 1); return start_tail_call(thread_, &a());
    case Opcode::Return: return return_values();
    case Opcode::Vararg: return copy_varargs();
    case Opcode::Closure:
      construct_closure(thread_, base_, *prototype_.children[i.b], a());
      if (vm.probe_level >= ProbeLevel::Count)
        vm.probes->closure_created(*prototype_.children[i.b]);
      return next_after_allocating();
    case Opcode::Close: return close();
    case Opcode::MarkToClose: mark_to_close(thread_, &a()); return next();

    case Opcode::ForPrepare: return jump_if(!prepare_numeric_loop(thread_, &a()));
    case Opcode::ForLoop: return jump_if(step_numeric_loop(&a()));
    case Opcode::IteratePrepare:
      prepare_generic_loop(&a());
      mark_to_close(thread_, &a() + 3);
      return jump_if(true);
    case Opcode::IterateCall: {
      Value* iterator = arrange_iterator_call(&a());
      thread_.top = iterator + 3;
      return start_call(thread_, iterator, Frame::wanting(i.b));
    }
    case Opcode::IterateLoop:
      if ((&a())[4].is_nil()) return next();
      (&a())[2] = (&a())[4];
      return jump_if(true);

    default: {
      const Value& right = op >= Opcode::Negate ? b() : c();
      return proceed(begin_arithmetic(thread_, metamethod_of_operator(op), b(), right, a()), 1);
    }
  }
}

Instruction* Step::finish() {
  const Opcode op = instruction_.op;
  if (op == Opcode::Close) return close();
  if (op == Opcode::Return) return return_values();
  if (op == Opcode::Concat) {
    absorb_concat_result(thread_);
    return concat();
  }
  if (op < Opcode::Equal) {
    a() = thread_.top[-1];
    return pc_ + 1;
  }
  const bool negates = (thread_.frame->flags & Frame::kNegates) != 0;
  thread_.frame->flags &= ~Frame::kNegates;
  return conclude_comparison(thread_.top[-1].is_true() != negates);
}

// A function for each opcode, so that each has only the code and the registers that it needs.
template <Opcode kOp>
Instruction* execute_as(Thread& thread, Instruction* pc, Prototype& prototype) {
  return Step(thread, pc, prototype).execute(kOp);
}

template <int... kOp>
constexpr auto tabulate_opcodes(std::integer_sequence<int, kOp...> /*opcodes*/) {
  return std::array{execute_as<static_cast<Opcode>(kOp)>...};
}

constexpr auto kExecutors = tabulate_opcodes(std::make_integer_sequence<int, kOpcodeCount>());

}  // namespace

Instruction* execute_general(Thread& thread, Instruction* pc) {
  Prototype& prototype = thread.frame->prototype();
  return kExecutors[static_cast<int>(prototype.base_of(pc).op)](thread, pc, prototype);
}

Instruction* finish_instruction(Thread& thread) {
  Instruction* pc = thread.frame->pc;
  Prototype& prototype = thread.frame->prototype();
  return Step(thread, pc, prototype).finish();
}

}  // namespace perilune
