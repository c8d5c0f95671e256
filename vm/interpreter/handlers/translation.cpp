// Chooses the op of each base instruction, and prepares its operands.

#include <array>
#include <bit>
#include <utility>

#include "vm/interpreter/handlers/fusion.h"

namespace perilune::ops {
namespace {

constexpr std::uint16_t register_offset(int index) {
  return static_cast<std::uint16_t>(index * sizeof(Value));
}

constexpr std::uint16_t upvalue_offset(int index) {
  return static_cast<std::uint16_t>(index * sizeof(Upvalue*));
}

constexpr std::uint16_t list_bytes(int count) {
  return count == kMultiple ? kOpenArguments : register_offset(count);
}

template <typename Test>
constexpr std::uint16_t jump_op(bool expected) {
  return expected ? kOp<JumpIf<Test, true>> : kOp<JumpIf<Test, false>>;
}

template <typename Left, typename Right>
constexpr std::uint16_t order_jump_op(bool or_equal, bool expected) {
  return or_equal ? jump_op<IsLess<true, Left, Right>>(expected)
                  : jump_op<IsLess<false, Left, Right>>(expected);
}

// One instruction's translation. Each function fills in the operands and returns the op.
class Translation {
 public:
  Translation(Vm& vm, Prototype& prototype, std::size_t index)
      : vm_(vm),
        prototype_(prototype),
        in_(prototype.base_code[index]),
        out_(prototype.code()[index]) {}

  std::uint16_t translate(TableSite*& next_site);

 private:
  const Value* constant_of(std::int32_t operand) const {
    return is_constant_operand(operand) ? &prototype_.constants[constant_index(operand)] : nullptr;
  }
  void set_pointer(const void* pointer) {
    out_.payload = reinterpret_cast<std::uintptr_t>(pointer);
  }
  // Only speed depends on this, so a stripped function can guess.
  bool is_environment(int upvalue) const {
    const String* name = prototype_.upvalues[upvalue].name;
    return name == nullptr || name->view() == "_ENV";
  }
  // Whether the constant is a short string, which is then in the payload.
  bool take_key(const Value& key) {
    out_.payload = key.bits;
    return key.tag == Tag::ShortString;
  }
  // Puts a register or constant in `c`, and picks the op for it.
  std::uint16_t with_source(std::int32_t operand, std::uint16_t for_register,
                            std::uint16_t for_constant);
  template <template <typename, typename> typename Op, typename First>
  std::uint16_t write() {
    return with_source(in_.c, kOp<Op<First, RegisterC>>, kOp<Op<First, ConstantC>>);
  }

  std::uint16_t load(const Value& constant);
  std::uint16_t get_upvalue_field();
  std::uint16_t get_index();
  std::uint16_t set_index();
  template <Metamethod kOperator>
  std::uint16_t arithmetic();
  template <bool kOrEqual>
  std::uint16_t store_order();
  std::uint16_t jump_if_equal();
  std::uint16_t jump_if_ordered(bool or_equal, bool reversed);
  std::uint16_t translate_jump();
  std::uint16_t call(int arguments, int results);
  template <bool kMayClose>
  std::uint16_t return_op() const {
    if (in_.b == 0) return kOp<Return<0, kMayClose>>;
    return in_.b == 1 ? kOp<Return<1, kMayClose>> : kOp<Return<kMultiple, kMayClose>>;
  }

  Vm& vm_;
  Prototype& prototype_;
  const BaseInstruction in_;
  Instruction& out_;
};

std::uint16_t Translation::with_source(std::int32_t operand, std::uint16_t for_register,
                                       std::uint16_t for_constant) {
  const Value* constant = constant_of(operand);
  if (constant == nullptr) {
    out_.c = register_offset(operand);
    return for_register;
  }
  const std::ptrdiff_t distance =
      (reinterpret_cast<const char*>(constant) - reinterpret_cast<char*>(&out_)) / ConstantC::kUnit;
  out_.c = static_cast<std::uint16_t>(distance);
  return distance <= UINT16_MAX ? for_constant : kOp<General>;
}

std::uint16_t Translation::load(const Value& constant) {
  out_.c = static_cast<std::uint16_t>(constant.tag);
  out_.payload = constant.bits;
  return kOp<LoadConstant>;
}

std::uint16_t Translation::get_upvalue_field() {
  out_.b = upvalue_offset(in_.b);
  if (!take_key(prototype_.constants[in_.c])) return kOp<General>;
  return is_environment(in_.b) ? kOp<GetGlobal> : kOp<GetField<UpvalueB>>;
}

std::uint16_t Translation::get_index() {
  const Value* key = constant_of(in_.c);
  if (key == nullptr) {
    out_.c = register_offset(in_.c);
    return kOp<GetIndex<RegisterC>>;
  }
  if (take_key(*key)) return kOp<GetField<RegisterB>>;
  return key->is_integer() ? kOp<GetIndex<IntegerImmediate>> : kOp<General>;
}

std::uint16_t Translation::set_index() {
  const Value* key = constant_of(in_.b);
  if (key == nullptr) return write<SetIndex, RegisterB>();
  out_.b = 0;
  if (take_key(*key)) return write<SetField, RegisterA>();
  return key->is_integer() ? write<SetIndex, IntegerImmediate>() : kOp<General>;
}

template <Metamethod kOperator>
std::uint16_t Translation::arithmetic() {
  using Rules = Operator<kOperator>;
  const Value* left = constant_of(in_.b);
  const Value* right = constant_of(in_.c);
  out_.c = register_offset(in_.c);
  if (left == nullptr && right == nullptr) return kOp<Arithmetic<kOperator, RegisterB, RegisterC>>;
  if (left != nullptr && right != nullptr) return kOp<General>;

  Value constant = left != nullptr ? *left : *right;
  if (!constant.is_number()) return kOp<General>;
  if (!Rules::kKeepsIntegers) constant = Value::of(constant.as_float());
  out_.payload = constant.bits;
  // The order of operands matters to a metamethod, but that goes by the base instruction.
  if (left != nullptr && (kOperator == Metamethod::Add || kOperator == Metamethod::Multiply)) {
    out_.b = out_.c;
    left = nullptr;
  }
  if constexpr (kOperator == Metamethod::Modulo || kOperator == Metamethod::FloorDivide) {
    if (left == nullptr && constant.is_integer() && constant.integer() > 0 &&
        std::has_single_bit(constant.bits)) {
      out_.c = static_cast<std::uint16_t>(std::countr_zero(constant.bits));
      return kOp<DivideByShifting<kOperator>>;
    }
  }
  if (constant.is_integer()) {
    return left != nullptr ? kOp<Arithmetic<kOperator, IntegerImmediate, RegisterC>>
                           : kOp<Arithmetic<kOperator, RegisterB, IntegerImmediate>>;
  }
  if constexpr (Rules::kIsBitwise) {
    return kOp<General>;
  } else {
    return left != nullptr ? kOp<Arithmetic<kOperator, FloatImmediate, RegisterC>>
                           : kOp<Arithmetic<kOperator, RegisterB, FloatImmediate>>;
  }
}

template <bool kOrEqual>
std::uint16_t Translation::store_order() {
  out_.payload = in_.flag;
  if (!is_constant_operand(in_.b)) {
    return with_source(in_.c, kOp<StoreTest<IsLess<kOrEqual, RegisterB, RegisterC>>>,
                       kOp<StoreTest<IsLess<kOrEqual, RegisterB, ConstantC>>>);
  }
  if (is_constant_operand(in_.c)) return kOp<General>;
  out_.b = register_offset(in_.c);
  return with_source(in_.b, kOp<General>, kOp<StoreTest<IsLess<kOrEqual, ConstantC, RegisterB>>>);
}

std::uint16_t Translation::jump_if_equal() {
  const bool expected = in_.flag != 0;
  const Value* constant = constant_of(in_.b);
  if (constant == nullptr) return jump_op<IsEqual<RegisterA, PayloadRegister>>(expected);
  if (take_key(*constant)) return jump_op<IsEqual<RegisterA, TextImmediate>>(expected);
  if (constant->is_integer()) return jump_op<IsEqual<RegisterA, IntegerImmediate>>(expected);
  if (constant->is_float()) return jump_op<IsEqual<RegisterA, FloatImmediate>>(expected);
  out_.payload = static_cast<std::uint64_t>(constant->tag);
  return constant->is_string() ? kOp<General> : jump_op<HasTag<RegisterA>>(expected);
}

std::uint16_t Translation::jump_if_ordered(bool or_equal, bool reversed) {
  const bool expected = in_.flag != 0;
  const Value* constant = constant_of(in_.b);
  if (constant == nullptr) {
    if (reversed) out_.payload = std::exchange(out_.a, register_offset(in_.b));
    return order_jump_op<RegisterA, PayloadRegister>(or_equal, expected);
  }
  out_.payload = constant->bits;
  const auto against = [&]<typename Constant>(Constant /*kind*/) {
    return reversed ? order_jump_op<Constant, RegisterA>(or_equal, expected)
                    : order_jump_op<RegisterA, Constant>(or_equal, expected);
  };
  if (constant->is_integer()) return against(IntegerImmediate());
  if (constant->is_float()) return against(FloatImmediate());
  return constant->tag == Tag::ShortString ? against(TextImmediate()) : kOp<General>;
}

std::uint16_t Translation::translate_jump() {
  const std::ptrdiff_t distance = (prototype_.code() + in_.c - &out_) * std::ptrdiff_t{sizeof out_};
  prototype_.note_jump_target(in_.c);
  if (distance != static_cast<std::int32_t>(distance)) return kOp<General>;
  out_.jump = static_cast<std::int32_t>(distance);
  out_.payload = register_offset(in_.b);
  const bool flag = in_.flag != 0;
  switch (in_.op) {
    case Opcode::Jump: return kOp<Jump>;
    case Opcode::JumpIf: return jump_op<IsTrue<RegisterA>>(flag);
    case Opcode::MoveAndJumpIf: return flag ? kOp<MoveAndJumpIf<true>> : kOp<MoveAndJumpIf<false>>;
    case Opcode::JumpIfEqual: return jump_if_equal();
    case Opcode::JumpIfLess: return jump_if_ordered(false, false);
    case Opcode::JumpIfLessEqual: return jump_if_ordered(true, false);
    case Opcode::JumpIfGreater: return jump_if_ordered(false, true);
    case Opcode::JumpIfGreaterEqual: return jump_if_ordered(true, true);
    case Opcode::ForPrepare: return flag ? kOp<PrepareCounting<1>> : kOp<PrepareNumericLoop>;
    case Opcode::ForLoop: return kOp<NumericLoop>;
    case Opcode::IteratePrepare: return kOp<PrepareGenericLoop>;
    default: return kOp<GenericLoop>;
  }
}

std::uint16_t lua_call_op(const BaseInstruction& call) {
  if (call.op == Opcode::TailCall) return kOp<TailCall>;
  return call.b == kMultiple ? kOp<Call<true>> : kOp<Call<false>>;
}

std::uint16_t Translation::call(int arguments, int results) {
  out_.b = list_bytes(arguments);
  out_.c = static_cast<std::uint16_t>(Frame::wanting(results));
  set_pointer(&vm_.no_counter);
  return lua_call_op(in_);
}

std::uint16_t Translation::translate(TableSite*& next_site) {
  using enum Metamethod;
  out_.a = register_offset(in_.a);
  out_.b = register_offset(in_.b);
  switch (in_.op) {
    case Opcode::Move: return kOp<Move>;
    case Opcode::LoadConstant: return load(prototype_.constants[in_.b]);
    case Opcode::LoadNil:
      out_.b = register_offset(in_.a + in_.b - 1);
      return in_.b == 1 ? load(kNil) : kOp<LoadNils>;
    case Opcode::GetUpvalue: out_.b = upvalue_offset(in_.b); return kOp<GetUpvalue>;
    case Opcode::SetUpvalue: out_.b = upvalue_offset(in_.b); return kOp<SetUpvalue>;
    case Opcode::GetUpvalueField: return get_upvalue_field();
    case Opcode::SetUpvalueField:
      out_.a = upvalue_offset(in_.a);
      out_.b = 0;
      if (!take_key(prototype_.constants[in_.b])) return kOp<General>;
      return is_environment(in_.a) ? write<SetGlobal, UpvalueA>() : write<SetField, UpvalueA>();
    case Opcode::GetIndex: return get_index();
    case Opcode::SetIndex: return set_index();
    case Opcode::GetMethod:
      out_.c = prototype_.constants[in_.c].string()->hash & Shape::kBucketMask;
      return take_key(prototype_.constants[in_.c]) ? kOp<GetMethod> : kOp<General>;

    case Opcode::NewTable: set_pointer(next_site++); return kOp<NewTable>;
    case Opcode::InitField:
      out_.b = in_.flag;
      if (!take_key(prototype_.constants[in_.b]) || in_.flag >= Shape::kMaxKeys)
        return kOp<General>;
      return with_source(in_.c, kOp<InitField<RegisterC>>, kOp<InitField<ConstantC>>);
    case Opcode::InitList:
      out_.b = static_cast<std::uint16_t>(in_.b);
      out_.payload = static_cast<std::uint64_t>(in_.c);
      return in_.b == kMultiple ? kOp<General> : kOp<InitList>;

    case Opcode::Add: return arithmetic<Add>();
    case Opcode::Subtract: return arithmetic<Subtract>();
    case Opcode::Multiply: return arithmetic<Multiply>();
    case Opcode::Modulo: return arithmetic<Modulo>();
    case Opcode::Power: return arithmetic<Power>();
    case Opcode::Divide: return arithmetic<Divide>();
    case Opcode::FloorDivide: return arithmetic<FloorDivide>();
    case Opcode::BitAnd: return arithmetic<BitAnd>();
    case Opcode::BitOr: return arithmetic<BitOr>();
    case Opcode::BitXor: return arithmetic<BitXor>();
    case Opcode::ShiftLeft: return arithmetic<ShiftLeft>();
    case Opcode::ShiftRight: return arithmetic<ShiftRight>();
    case Opcode::Negate: return kOp<Arithmetic<Negate, RegisterB, RegisterB>>;
    case Opcode::BitNot: return kOp<Arithmetic<BitNot, RegisterB, RegisterB>>;
    case Opcode::Not: return kOp<Not>;
    case Opcode::Length: return kOp<ops::Length>;
    case Opcode::Concat: out_.c = register_offset(in_.b + in_.c); return kOp<ops::Concat>;

    case Opcode::Equal: {
      const bool swapped = is_constant_operand(in_.b);
      if (swapped && is_constant_operand(in_.c)) return kOp<General>;
      out_.b = register_offset(swapped ? in_.c : in_.b);
      out_.payload = in_.flag;
      return with_source(swapped ? in_.b : in_.c, kOp<StoreTest<IsEqual<RegisterB, RegisterC>>>,
                         kOp<StoreTest<IsEqual<RegisterB, ConstantC>>>);
    }
    case Opcode::Less: return store_order<false>();
    case Opcode::LessEqual: return store_order<true>();

    case Opcode::Call: return call(in_.b, in_.c);
    case Opcode::TailCall: return call(in_.b, kMultiple);
    case Opcode::IterateCall:
      out_.a = register_offset(in_.a - kIteratorOffset);
      call(2, in_.b);
      return in_.b <= 2 ? kOp<Iterate<true>> : kOp<Iterate<false>>;
    case Opcode::Return:
      out_.b = list_bytes(in_.b);
      return in_.flag != 0 ? return_op<true>() : return_op<false>();
    case Opcode::Vararg:
      out_.c = static_cast<std::uint16_t>(Frame::wanting(in_.c));
      return kOp<Vararg>;
    case Opcode::Closure: set_pointer(prototype_.children[in_.b]); return kOp<Closure>;
    case Opcode::Close: return kOp<ops::Close>;
    case Opcode::MarkToClose: return kOp<General>;
    default: return translate_jump();
  }
}

struct FusionTable {
  static constexpr std::size_t kMaxLeaders = 32;
  // By the first op's row and the second op: the fused op, or 0. Row 0 is for ops that never lead.
  std::array<std::uint8_t, SingleOps::kSize> row_of{};
  std::array<std::array<std::uint16_t, AllOps::kSize>, kMaxLeaders> rows{};
  std::array<std::uint16_t, AllOps::kSize> first_of{};  // of a fused op
};

template <typename... Sequences>
constexpr FusionTable tabulate(List<Sequences...> /*sequences*/) {
  FusionTable table;
  std::uint8_t rows = 0;
  std::uint16_t op = SingleOps::kSize;
  for (const auto& [first, second] : {std::pair(
           kOp<typename Sequences::First>, AllOps::index_of<typename Sequences::Second>())...}) {
    if (table.row_of[first] == 0) table.row_of[first] = ++rows;
    table.first_of[op] = first;
    table.rows[table.row_of[first]][second] = op++;
  }
  return table;
}

constexpr FusionTable kFusions = tabulate(FusedOps());

// The op that does `op` and as much as possible of `following`.
std::uint16_t fuse(std::uint16_t op, std::uint16_t following) {
  const auto& row = kFusions.rows[kFusions.row_of[op]];
  if (row[following] != 0) return row[following];
  const std::uint16_t shorter = row[kFusions.first_of[following]];
  return shorter != 0 ? shorter : op;
}

template <Intrinsic... kWhich>
std::uint16_t intrinsic_op(Vm& vm, NativeFunction function, IntrinsicCalls<kWhich...> /*ops*/) {
  std::uint16_t op = kOp<CallNative>;
  static_cast<void>(
      ((function == vm.intrinsics[kWhich] && (op = kOp<CallIntrinsic<kWhich>>)) || ...));
  return op;
}

}  // namespace

std::uint16_t choose_call_op(Vm& vm, const Instruction* pc, const Value& callee) {
  if (callee.tag == Tag::LuaFunction) return lua_call_op(vm.thread->frame->prototype().base_of(pc));
  const NativeFunction function = native_function_of(callee);
  if (control_instruction(vm, function) != nullptr) return kOp<CallControl>;
  // A site that has seen two native functions is likely to see more.
  const bool varies = pc->op > kLastLuaCallOp || callee.tag != Tag::LightFunction;
  return varies ? kOp<CallNative> : fuse(intrinsic_op(vm, function, IntrinsicOps()), pc[1].op);
}

}  // namespace perilune::ops

namespace perilune {

void translate(Vm& vm, Prototype& prototype) {
  TableSite* next_site = prototype.table_sites.data();
  Instruction* const code = prototype.code();
  for (std::size_t index = 0; index < prototype.base_code.size(); ++index) {
    code[index].op = ops::Translation(vm, prototype, index).translate(next_site);
  }
  for (std::size_t index = prototype.base_code.size() - 1; index-- > 0;) {
    code[index].op = ops::fuse(code[index].op, code[index + 1].op);
  }
}

}  // namespace perilune
