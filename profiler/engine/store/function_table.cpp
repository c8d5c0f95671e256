#include "profiler/engine/store/function_table.h"

#include "absl/hash/hash.h"

namespace perilune::profiler {

std::size_t FunctionTable::ByContents::operator()(const Function* function) const {
  return absl::HashOf(function->name, function->source, function->line, function->ordinal);
}

FunctionTable::FunctionTable(Mutex& mutex, Losses& losses) : mutex_(mutex), losses_(losses) {
  for (const Function& function : reserved_functions()) find_or_add(function);
}

FunctionId FunctionTable::find_or_add(const Function& function) {
  if (const auto found = ids_.find(&function); found != ids_.end()) return found->second;
  if (entries_.size() >= kMaxFunctions) {
    losses_.note(Loss::Functions);
    return FunctionId::Other;
  }
  ids_.make_room();
  if (by_id_.size() == by_id_.capacity()) by_id_.reserve((2 * by_id_.size()) + 1);
  const auto id = static_cast<FunctionId>(entries_.size());
  const std::lock_guard lock(mutex_);
  entries_.push_back({{}, id, function.captures, function});
  by_id_.push_back(&entries_.back());
  ids_.try_emplace(&entries_.back().definition, id);
  return id;
}

FunctionId FunctionTable::define(const Function& function) noexcept {
  try {
    if (function.name.size() <= kMaxNameBytes) return find_or_add(function);
    Function shortened = function;
    shortened.name = function.name.substr(0, kMaxNameBytes);
    return find_or_add(shortened);
  } catch (const std::bad_alloc&) {
    losses_.note(Loss::Memory);
    return FunctionId::Other;
  }
}

FunctionId FunctionTable::define_zone(std::string_view name) noexcept {
  name = name.substr(0, kMaxNameBytes);
  if (last_zone_ != FunctionId::None && (*this)[last_zone_].definition.name == name)
    return last_zone_;
  if (const auto found = zones_.find(name); found != zones_.end())
    return last_zone_ = found->second;
  if (zones_.size() >= kMaxDistinctNames) {
    losses_.note(Loss::Names);
    return FunctionId::Other;
  }
  try {
    zones_.make_room();
    const FunctionId id = find_or_add({.kind = FunctionKind::Zone, .name = std::string(name)});
    if (id != FunctionId::Other) zones_.try_emplace((*this)[id].definition.name, id);
    return id;
  } catch (const std::bad_alloc&) {
    losses_.note(Loss::Memory);
    return FunctionId::Other;
  }
}

void FunctionTable::clear_figures() {
  for (FunctionFigures& figures : entries_) figures = {};
}

}  // namespace perilune::profiler
