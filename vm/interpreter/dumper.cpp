// From prototypes back to plain data, for `string.dump`.

#include <unordered_map>

#include "vm/interpreter/loader.h"

namespace perilune {
namespace {

class Description {
 public:
  explicit Description(ChunkImage& chunk) : chunk_(chunk) {}

  StringId id_of(const String* string) {
    if (string == nullptr) return StringId::None;
    const auto [known, added] = ids_.try_emplace(string, static_cast<StringId>(ids_.size()));
    if (added) chunk_.strings.emplace_back(string->view());
    return known->second;
  }
  FunctionImage describe(const Prototype& prototype);

 private:
  ConstantImage describe(const Value& constant) {
    if (constant.is_string()) return id_of(constant.string());
    if (constant.is_integer()) return constant.integer();
    if (constant.is_float()) return constant.number();
    if (constant.is_boolean()) return constant.is_true();
    return std::monostate();
  }

  ChunkImage& chunk_;
  std::unordered_map<const String*, StringId> ids_;
};

FunctionImage Description::describe(const Prototype& prototype) {
  FunctionImage image;
  image.name = id_of(prototype.name);
  image.first_line = prototype.first_line;
  image.last_line = prototype.last_line;
  image.parameter_count = prototype.parameter_count;
  image.register_count = prototype.register_count;
  image.is_vararg = prototype.is_vararg;
  image.code = prototype.base_code.in_full();
  image.lines = prototype.lines.in_full(prototype.first_line);

  image.constants.reserve(prototype.constants.size());
  image.locals.reserve(prototype.locals.size());
  image.operand_names.reserve(prototype.operand_names.size());
  image.children.reserve(prototype.children.size());

  const TableSite* next_site = prototype.table_sites.data();
  for (BaseInstruction& instruction : image.code) {
    if (instruction.op != Opcode::NewTable) continue;
    const TableSite& site = *next_site++;
    if (!site.has_template) continue;
    instruction.b = static_cast<std::int32_t>(image.templates.size());
    image.templates.push_back({{site.keys.begin(), site.keys.end()}, site.other_keys});
  }
  for (const Value& constant : prototype.constants) image.constants.push_back(describe(constant));
  for (const UpvalueInfo& each : prototype.upvalues) {
    image.upvalues.push_back({each.capture, id_of(each.name)});
  }
  for (const LocalInfo& each : prototype.locals) {
    image.locals.push_back({id_of(each.name), each.first, each.end});
  }
  for (const OperandName& each : prototype.operand_names) {
    image.operand_names.push_back(
        {each.instruction, each.operand_register, each.kind, id_of(each.name)});
  }
  for (const Prototype* child : prototype.children) image.children.push_back(describe(*child));
  return image;
}

}  // namespace

ChunkImage image_of(const Prototype& prototype) {
  ChunkImage chunk;
  Description description(chunk);
  chunk.source = description.id_of(prototype.source);
  chunk.main = description.describe(prototype);
  return chunk;
}

}  // namespace perilune
