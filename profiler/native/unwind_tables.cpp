#include "profiler/native/unwind_tables.h"

#include "profiler/native/dwarf_cursor.h"

namespace perilune::profiler {
namespace {

using RuleKind = UnwindRule::Kind;

// This bounds the time that a damaged table can take.
constexpr std::uint64_t kLongestEntry = std::uint64_t{1} << 20;

// DWARF's DW_CFA_ codes. The last three have an operand in their low six bits.
enum class Directive : std::uint8_t {
  Nop = 0x00,
  SetLoc = 0x01,
  AdvanceLoc1 = 0x02,
  AdvanceLoc2 = 0x03,
  AdvanceLoc4 = 0x04,
  OffsetExtended = 0x05,
  RestoreExtended = 0x06,
  Undefined = 0x07,
  SameValue = 0x08,
  Register = 0x09,
  RememberState = 0x0a,
  RestoreState = 0x0b,
  DefCfa = 0x0c,
  DefCfaRegister = 0x0d,
  DefCfaOffset = 0x0e,
  DefCfaExpression = 0x0f,
  Expression = 0x10,
  OffsetExtendedSf = 0x11,
  DefCfaSf = 0x12,
  DefCfaOffsetSf = 0x13,
  ValOffset = 0x14,
  ValOffsetSf = 0x15,
  ValExpression = 0x16,
  NegateRaState = 0x2d,
  ArgsSize = 0x2e,
  AdvanceLoc = 0x40,
  Offset = 0x80,
  Restore = 0xc0,
};

// What the entries of many functions share: DWARF's CIE.
struct CommonEntry {
  std::uint64_t code_unit = 0;
  std::uint64_t data_unit = 0;
  std::uint64_t return_register = 0;
  std::uint8_t address_encoding = 0;
  bool has_extra_data = false;
  bool is_signal_frame = false;
  std::uintptr_t directives = 0;
  std::uintptr_t end = 0;
};

// The entry of the last function that starts at or before `instruction`, or 0.
std::uintptr_t search_index(MemoryReader& memory, std::uintptr_t index,
                            std::uintptr_t instruction) {
  // Every linker writes the rows as pairs of 32-bit distances from the index's start.
  constexpr std::uint8_t kVersion = 1, kRowEncoding = 0x3b;
  constexpr std::uint64_t kRowSize = 8;
  DwarfCursor header(memory, index);
  const std::uint8_t version = header.byte();
  const std::uint8_t section_encoding = header.byte();
  const std::uint8_t count_encoding = header.byte();
  if (version != kVersion || header.byte() != kRowEncoding) return 0;
  header.number(section_encoding);
  std::uintptr_t entry = 0;
  for (std::uint64_t low = 0, high = header.number(count_encoding); low < high;) {
    const std::uint64_t middle = low + ((high - low) / 2);
    DwarfCursor row(memory, header.place() + (middle * kRowSize));
    if (index + row.fixed<std::int32_t>() <= instruction) {
      entry = index + row.fixed<std::int32_t>();
      low = middle + 1;
    } else {
      high = middle;
    }
    if (row.has_failed()) return 0;
  }
  return entry;
}

// Reads an entry's length. An entry that is too long counts as empty.
std::uintptr_t end_of_entry(DwarfCursor& entry) {
  const std::uint64_t length = entry.fixed<std::uint32_t>();
  return entry.place() + (length <= kLongestEntry ? length : 0);
}

std::optional<CommonEntry> read_common_entry(MemoryReader& memory, std::uintptr_t place) {
  DwarfCursor entry(memory, place);
  CommonEntry common{.end = end_of_entry(entry)};
  if (entry.fixed<std::uint32_t>() != 0) return std::nullopt;
  const std::uint8_t version = entry.byte();
  // Each letter of this string announces a field of the extra data.
  DwarfCursor letters = entry;
  while (entry.byte() != 0 && entry.place() < common.end) continue;
  common.code_unit = entry.unsigned_leb();
  common.data_unit = entry.signed_leb();
  common.return_register = version == 1 ? entry.byte() : entry.unsigned_leb();
  common.directives = entry.place();
  while (letters.place() < common.end) {
    const std::uint8_t letter = letters.byte();
    if (letter == 0) break;
    switch (letter) {
      case 'z':
        common.has_extra_data = true;
        common.directives = entry.unsigned_leb();
        common.directives += entry.place();
        break;
      case 'R': common.address_encoding = entry.byte(); break;
      case 'S': common.is_signal_frame = true; break;
      // The rest are for exceptions, and for signing return addresses.
      case 'P': entry.number(entry.byte()); break;
      case 'L': entry.byte(); break;
      case 'B':
      case 'G': break;
      default: return std::nullopt;
    }
  }
  const bool is_sound = !entry.has_failed() && common.directives > place &&
                        common.directives <= common.end &&
                        common.return_register < MachineState::kRegisters;
  return is_sound ? std::optional(common) : std::nullopt;
}

// The directives of an entry change the rules as they move through the function's instructions.
class RuleBuilder {
 public:
  RuleBuilder(const CommonEntry& common, std::uintptr_t object, std::uintptr_t function)
      : common_(common), object_(object), location_(function) {
    rules_.function = static_cast<std::uint32_t>(function - object);
    rules_.return_register = static_cast<std::uint8_t>(common.return_register);
    rules_.is_signal_frame = common.is_signal_frame;
  }

  // Follows the directives up to `end`, or until they have passed `instruction`.
  bool follow(DwarfCursor code, std::uintptr_t end, std::uintptr_t instruction) {
    while (is_sound_ && code.place() < end && location_ <= instruction) {
      const std::uintptr_t before = code.place();
      step(code);
      is_sound_ &= !code.has_failed() && code.place() > before;
    }
    initial_ = rules_;
    return is_sound_;
  }
  [[nodiscard]] const FrameRules& rules() const { return rules_; }

 private:
  void step(DwarfCursor& code) {
    constexpr std::uint8_t kOperand = 0x3f;
    const std::uint8_t first = code.byte();
    const std::uint8_t operand = first & kOperand;
    const auto directive = static_cast<Directive>(first > kOperand ? first - operand : first);
    switch (directive) {
      case Directive::Nop:
      case Directive::NegateRaState: return;
      case Directive::ArgsSize: code.unsigned_leb(); return;
      case Directive::SetLoc: location_ = code.address(common_.address_encoding); return;
      case Directive::AdvanceLoc: return advance(operand);
      case Directive::AdvanceLoc1: return advance(code.fixed<std::uint8_t>());
      case Directive::AdvanceLoc2: return advance(code.fixed<std::uint16_t>());
      case Directive::AdvanceLoc4: return advance(code.fixed<std::uint32_t>());
      case Directive::RememberState: return remember();
      case Directive::RestoreState: return recall();
      case Directive::DefCfa:
        set_frame_base(code.unsigned_leb());
        return set_frame_offset(code.unsigned_leb());
      case Directive::DefCfaSf:
        set_frame_base(code.unsigned_leb());
        return set_frame_offset(code.signed_leb() * common_.data_unit);
      case Directive::DefCfaRegister: return set_frame_base(code.unsigned_leb());
      case Directive::DefCfaOffset: return set_frame_offset(code.unsigned_leb());
      case Directive::DefCfaOffsetSf:
        return set_frame_offset(code.signed_leb() * common_.data_unit);
      case Directive::DefCfaExpression:
        rules_.frame = expression(RuleKind::IsExpression, code);
        return;
      case Directive::Offset:
      case Directive::Restore: return set_register(operand, directive, code);
      default: return set_register(code.unsigned_leb(), directive, code);
    }
  }

  void advance(std::uint64_t units) { location_ += units * common_.code_unit; }

  void remember() {
    is_sound_ &= depth_ < remembered_.size();
    if (is_sound_) remembered_[depth_++] = rules_;
  }
  void recall() {
    is_sound_ &= depth_ > 0;
    if (is_sound_) rules_ = remembered_[--depth_];
  }

  void set_frame_base(std::uint64_t base) {
    const auto value = rules_.frame.value;
    rules_.frame = in_register(base);
    rules_.frame.value = value;
  }
  void set_frame_offset(std::uint64_t offset) {
    rules_.frame.value = static_cast<std::int32_t>(offset);
  }

  // Vector registers have rules too, which are read and dropped.
  void set_register(std::uint64_t number, Directive directive, DwarfCursor& code) {
    const bool is_general = number < MachineState::kRegisters;
    const UnwindRule rule =
        read_rule(directive, code, is_general ? initial_.registers[number] : UnwindRule{});
    if (is_general) rules_.registers[number] = rule;
  }

  UnwindRule read_rule(Directive directive, DwarfCursor& code, UnwindRule initial) {
    switch (directive) {
      case Directive::Restore:
      case Directive::RestoreExtended: return initial;
      case Directive::SameValue: return {};
      case Directive::Undefined: return {.kind = RuleKind::Undefined};
      case Directive::Register: return in_register(code.unsigned_leb());
      case Directive::Offset:
      case Directive::OffsetExtended: return offset(RuleKind::SavedAtOffset, code.unsigned_leb());
      case Directive::OffsetExtendedSf: return offset(RuleKind::SavedAtOffset, code.signed_leb());
      case Directive::ValOffset: return offset(RuleKind::IsOffset, code.unsigned_leb());
      case Directive::ValOffsetSf: return offset(RuleKind::IsOffset, code.signed_leb());
      case Directive::Expression: return expression(RuleKind::SavedAtExpression, code);
      case Directive::ValExpression: return expression(RuleKind::IsExpression, code);
      default: is_sound_ = false; return {};
    }
  }

  static UnwindRule in_register(std::uint64_t base) {
    if (base >= MachineState::kRegisters) return {.kind = RuleKind::Undefined};
    return {.kind = RuleKind::IsRegisterPlusOffset, .base = static_cast<std::uint8_t>(base)};
  }
  [[nodiscard]] UnwindRule offset(RuleKind kind, std::uint64_t units) const {
    return {.kind = kind, .value = static_cast<std::int32_t>(units * common_.data_unit)};
  }
  UnwindRule expression(RuleKind kind, DwarfCursor& code) const {
    const UnwindRule rule{.kind = kind, .value = static_cast<std::int32_t>(code.place() - object_)};
    code.skip(code.unsigned_leb());
    return rule;
  }

  const CommonEntry& common_;
  std::uintptr_t object_;
  std::uintptr_t location_;
  FrameRules rules_, initial_;
  std::array<FrameRules, 4> remembered_;  // Compilers use only one.
  std::size_t depth_ = 0;
  bool is_sound_ = true;
};

}  // namespace

std::optional<FrameRules> find_frame_rules(MemoryReader& memory, const LoadedObject& object,
                                           std::uintptr_t instruction) {
  if (object.unwind_index == 0) return std::nullopt;
  const std::uintptr_t place = search_index(memory, object.unwind_index, instruction);
  if (place == 0) return std::nullopt;

  DwarfCursor entry(memory, place);
  const std::uintptr_t end = end_of_entry(entry);
  const std::uintptr_t link = entry.place();
  const auto common = read_common_entry(memory, link - entry.fixed<std::uint32_t>());
  if (!common) return std::nullopt;
  const std::uintptr_t function = entry.address(common->address_encoding);
  if (instruction - function >= entry.number(common->address_encoding)) return std::nullopt;
  if (common->has_extra_data) entry.skip(entry.unsigned_leb());
  if (entry.has_failed() || entry.place() < place || entry.place() > end) return std::nullopt;

  RuleBuilder builder(*common, object.start, function);
  const bool is_sound = builder.follow({memory, common->directives}, common->end, instruction) &&
                        builder.follow(entry, end, instruction);
  return is_sound ? std::optional(builder.rules()) : std::nullopt;
}

}  // namespace perilune::profiler
