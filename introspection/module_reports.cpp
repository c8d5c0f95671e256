// The functions of `perilune.profiler` that give a script its own profile.
#include <algorithm>
#include <numeric>

#include "introspection/module.h"
#include "introspection/table_fields.h"
#include "profiler/export/output.h"
#include "profiler/report/report_data.h"

namespace perilune::introspection {
namespace {

using profiler::EventKind;
using profiler::Figure;
using profiler::index_of;
using profiler::Profile;
using profiler::Weight;

struct ValuePusher {
  lua_State* L;

  void operator()(std::int64_t number) const { lua_pushinteger(L, number); }
  void operator()(double number) const { lua_pushnumber(L, number); }
  void operator()(const std::string& text) const { lua_pushlstring(L, text.data(), text.size()); }
  void operator()(const profiler::ReportList& list) const {
    lua_createtable(L, static_cast<int>(list.size()), 0);
    lua_Integer index = 0;
    for (const profiler::ReportValue& item : list) {
      std::visit(*this, item.content);
      lua_rawseti(L, -2, ++index);
    }
  }
  void operator()(const profiler::ReportFields& fields) const {
    lua_createtable(L, 0, static_cast<int>(fields.size()));
    for (const auto& [key, value] : fields) {
      std::visit(*this, value.content);
      lua_setfield(L, -2, key);
    }
  }
};

struct WeighedTree {
  Profile profile;
  std::vector<std::int64_t> totals;
  std::vector<std::size_t> heaviest_first;
};

WeighedTree weigh_tree(StateProfiler& state) {
  WeighedTree tree{state.profiler().snapshot({.with_events = false}), {}, {}};
  tree.totals = tree.profile.tree.totals(Weight::Time);
  tree.heaviest_first.resize(tree.totals.size() - 1);
  std::iota(tree.heaviest_first.begin(), tree.heaviest_first.end(), 1);
  std::ranges::sort(tree.heaviest_first, {},
                    [&](std::size_t node) { return std::pair(-tree.totals[node], node); });
  return tree;
}

void push_tree_node(lua_State* L, const WeighedTree& tree, std::size_t index) {
  const profiler::TreeNode& node = tree.profile.tree.nodes[index];
  const profiler::Function& function = tree.profile.function(node.function);
  lua_createtable(L, 0, 7);
  set_text(L, "name", function.name);
  set_text(L, "source", profiler::reported_source(function));
  set_number(L, "line", function.line);
  // As in the report, the figures are there and zero before any start.
  const bool is_empty = !tree.profile.mode;
  if (is_empty || tree.profile.figures.has(Figure::CallsByStack)) {
    set_number(L, "calls", node.self[Weight::Calls]);
  }
  if (is_empty || tree.profile.figures.has(Figure::Time)) {
    set_number(L, "self_ns", node.self[Weight::Time]);
    set_number(L, "total_ns", tree.totals[index]);
  }
  lua_newtable(L);
  lua_setfield(L, -2, "children");
}

// Without recursion, since a tree may be a thousand frames deep.
int push_tree(lua_State* L, const WeighedTree& tree) {
  const auto key = [](std::size_t node) { return static_cast<lua_Integer>(node) + 1; };
  lua_createtable(L, static_cast<int>(tree.totals.size()), 0);
  const int nodes = lua_gettop(L);
  for (std::size_t node = 0; node < tree.totals.size(); ++node) {
    push_tree_node(L, tree, node);
    lua_rawseti(L, nodes, key(node));
  }
  for (const std::size_t node : tree.heaviest_first) {
    lua_rawgeti(L, nodes, key(index_of(tree.profile.tree.nodes[node].parent)));
    lua_getfield(L, -1, "children");
    lua_rawgeti(L, nodes, key(node));
    lua_rawseti(L, -2, key(lua_rawlen(L, -2)));
    lua_pop(L, 2);
  }
  lua_rawgeti(L, nodes, key(0));
  return 1;
}

// A damaged capture may lack the entry.
std::string_view name_at(const std::vector<std::string>& names, std::size_t index) {
  return index < names.size() ? names[index] : std::string_view();
}

void push_event_data(lua_State* L, const Profile& profile, const profiler::Event& event) {
  lua_newtable(L);
  switch (event.kind) {
    case EventKind::Allocation:
      set_number(L, "bytes", event.value);
      set_text(L, "type", name_at(profile.allocation_types, event.detail));
      break;
    case EventKind::GcPause:
      set_text(L, "phase", name_at(profile.gc_phases, event.detail));
      [[fallthrough]];
    case EventKind::FunctionExit:
    case EventKind::ZoneExit:
    case EventKind::Sample: set_number(L, "duration_ns", event.value); break;
    case EventKind::RuntimeError:
      if (event.value != 0) set_number(L, "line", event.value);
      break;
    case EventKind::TaskSwitch: set_number(L, "coroutine", event.value); break;
    case EventKind::FrameMark: set_number(L, "index", event.value); break;
    default: break;
  }
}

int push_events(lua_State* L, const Profile& profile) {
  lua_createtable(L, static_cast<int>(profile.events.size()), 0);
  lua_Integer index = 0;
  for (const profiler::Event& event : profile.events) {
    push_event(L, profile, event);
    lua_rawseti(L, -2, ++index);
  }
  return 1;
}

absl::StatusOr<std::string> folded_text(StateProfiler& state, const char* weight_name) {
  profiler::Config config = state.profiler().config();
  if (weight_name != nullptr) {
    if (absl::Status status = config.set("weight", weight_name); !status.ok()) return status;
  }
  const Profile profile = state.profiler().snapshot({.with_events = false});
  if (!profile.mode || (weight_name == nullptr && config.mode == profiler::Mode::Metrics)) {
    return std::string();
  }
  if (absl::Status status = check_weight(config, config.weight); !status.ok()) return status;
  return profiler::folded_stacks(profile, config.weight, config.max_stacks);
}

}  // namespace

int push_report(lua_State* L, const profiler::ReportValue& report) {
  std::visit(ValuePusher{L}, report.content);
  return 1;
}

void push_event(lua_State* L, const Profile& profile, const profiler::Event& event) {
  lua_createtable(L, 0, 4);
  set_number(L, "timestamp_ns", event.timestamp_ns);
  set_text(L, "kind", profiler::event_kind_name(event.kind));
  if (event.kind == EventKind::TaskSwitch) {
    set_text(L, "name", profile.tasks[index_of(event.task)].name);
  } else {
    set_text(L, "name",
             event.kind == EventKind::FrameMark
                 ? std::string_view("frame")
                 : std::string_view(profile.function(event.function).name));
  }
  push_event_data(L, profile, event);
  lua_setfield(L, -2, "data");
}

int module_report(lua_State* L) {
  return answer(
      L,
      [](StateProfiler& state) {
        return profiler::report_data(state.profiler().snapshot({.with_events = false}));
      },
      push_report);
}

int module_flame_tree(lua_State* L) { return answer(L, weigh_tree, push_tree); }

int module_events(lua_State* L) {
  return answer(L, [](StateProfiler& state) { return state.profiler().snapshot(); }, push_events);
}

int module_folded(lua_State* L) {
  const char* weight = luaL_optstring(L, 1, nullptr);
  return answer(
      L, [&](StateProfiler& state) { return folded_text(state, weight); },
      [](lua_State* L, const absl::StatusOr<std::string>& text) {
        if (!text.ok()) raise_status(L, text.status());
        ValuePusher{L}(*text);
        return 1;
      });
}

}  // namespace perilune::introspection
