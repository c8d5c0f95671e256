#include "profiler/heap/classes.h"

#include "profiler/core/ids.h"

namespace perilune::profiler {
namespace {

// A program that makes a metatable for each object, and keeps them in a list, has more.
constexpr std::size_t kMostNamedMetatables = 50'000;

// `app.new -> upvalue Point` is known as `Point`.
std::string last_variable_on(std::string path) {
  for (const std::string_view step : {" -> upvalue ", " -> local "}) {
    if (const std::size_t at = path.rfind(step); at != std::string::npos) {
      path.erase(0, at + step.size());
    }
  }
  return path;
}

// The string or table that gives the instances of `metatable` their name, if any.
HeapNode namesake_of(const HeapGraph& graph, const HeapPaths& paths, HeapNode metatable) {
  const HeapGraph::Edge* name = graph.field(metatable, "__name");
  if (name != nullptr && graph.nodes[name->target].kind == ObjectKind::String) return name->target;
  if (paths.last_edge(metatable).kind != EdgeKind::Metatable) return metatable;
  // Only its instances keep it, as after `setmetatable({}, { __index = Class })`.
  const HeapGraph::Edge* index = graph.field(metatable, "__index");
  const bool has_class = index != nullptr && graph.nodes[index->target].kind == ObjectKind::Table &&
                         index->target != metatable &&
                         paths.last_step(index->target).from != metatable;
  return has_class ? index->target : kNoHeapNode;
}

}  // namespace

HeapClasses::HeapClasses(const HeapGraph& graph, const HeapPaths& paths)
    : ids_(graph.nodes.size()) {
  HashMap<std::string, Id> by_name;
  const auto id_of = [&](const std::string& name) {
    const auto [entry, is_new] = by_name.try_emplace(name, names_.size());
    if (is_new) names_.push_back(name);
    return entry->second;
  };
  for (std::size_t kind = 0; kind <= index_of(ObjectKind::Internal); ++kind) {
    id_of(std::string(object_kind_name(static_cast<ObjectKind>(kind))));
  }
  HashMap<HeapNode, HeapNode> namesakes;
  HashMap<HeapNode, Id> by_namesake;
  for (const HeapNode node : paths.in_order()) {
    ids_[node] = static_cast<Id>(graph.nodes[node].kind);
    const std::span<const HeapGraph::Edge> edges = graph.edges_of(node);
    if (edges.empty() || edges.front().kind != EdgeKind::Metatable || edges.front().target == 0)
      continue;
    const auto [entry, is_new] = namesakes.try_emplace(edges.front().target);
    if (is_new) entry->second = namesake_of(graph, paths, entry->first);
    const HeapNode namesake = entry->second;
    if (namesake == kNoHeapNode) continue;
    if (const auto known = by_namesake.find(namesake); known != by_namesake.end()) {
      ids_[node] = known->second;
    } else if (by_namesake.size() < kMostNamedMetatables) {
      ids_[node] = by_namesake[namesake] =
          id_of(graph.nodes[namesake].kind == ObjectKind::String
                    ? std::string(graph.names[graph.nodes[namesake].name])
                    : last_variable_on(paths.best(namesake).text));
    }
  }
}

}  // namespace perilune::profiler
