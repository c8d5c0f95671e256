#include "profiler/heap/paths.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"

namespace perilune::profiler {
namespace {

// A longer path, as into a linked list, keeps its two ends. Past the second bound, only its last.
constexpr std::size_t kLongestSpelling = 24;
constexpr std::size_t kLongestPath = 1000;
constexpr std::size_t kMostPaths = 5;
// How far above a node, and among how many referrers, other paths to it are looked for.
constexpr int kMostStepsToFork = 6;
constexpr std::size_t kMostReferrersTried = 32;

// How many kinds of step are tried before this one. 0 is for those that Lua can write.
int reluctance(const HeapGraph& graph, const HeapGraph::Edge& edge) {
  switch (edge.kind) {
    case EdgeKind::Local: return graph.names[edge.label].starts_with('(') ? 4 : 1;
    case EdgeKind::Upvalue:
    case EdgeKind::UserValue:
    case EdgeKind::Ephemeron:
    case EdgeKind::Key:
    case EdgeKind::Registry: return 2;
    case EdgeKind::Metatable: return 3;
    case EdgeKind::Internal: return 4;
    default: return 0;
  }
}

bool is_identifier(std::string_view name) {
  return !name.empty() && !absl::ascii_isdigit(static_cast<unsigned char>(name.front())) &&
         std::ranges::all_of(name,
                             [](unsigned char c) { return absl::ascii_isalnum(c) || c == '_'; });
}

std::string field_step(const std::string& name) {
  return is_identifier(name) ? "." + name : "[\"" + absl::Utf8SafeCHexEscape(name) + "\"]";
}

}  // namespace

HeapPaths::HeapPaths(const HeapGraph& graph, const Dominators& dominators)
    : graph_(graph), dominators_(dominators), steps_(graph.nodes.size()) {
  order_.reserve(dominators.retained(0).size());
  const auto is_reached = [this](HeapNode node) {
    return node == 0 || steps_[node].from != kNoHeapNode;
  };
  const auto take = [&](Step step) {
    const HeapNode target = graph.edges[step.edge].target;
    if (is_reached(target)) return;
    steps_[target] = step;
    order_.push_back(target);
  };
  std::array<std::vector<Step>, 5> put_off;  // By reluctance.
  for (std::size_t next = 0;;) {
    for (; next < order_.size(); ++next) {
      for (const HeapGraph::Edge& edge : graph.edges_of(order_[next])) {
        if (!edge.retains() || is_reached(edge.target)) continue;
        const Step step{order_[next], static_cast<std::uint32_t>(&edge - graph.edges.data())};
        const int rank = reluctance(graph, edge);
        rank == 0 ? take(step) : put_off[rank].push_back(step);
      }
    }
    auto* const least = std::ranges::find_if_not(put_off, &std::vector<Step>::empty);
    if (least == put_off.end()) return;
    for (const Step step : *least) take(step);
    least->clear();
  }
}

bool HeapPaths::is_origin(HeapNode node) const {
  if (graph_.nodes[node].kind == ObjectKind::Root) return true;
  const HeapNode from = steps_[node].from;
  if (graph_.nodes[node].kind == ObjectKind::Frame) {
    return from != 0 && last_edge(from).kind == EdgeKind::MainThread;
  }
  return last_edge(node).kind >= EdgeKind::Globals;
}

std::vector<HeapPaths::Step> HeapPaths::steps_to(HeapNode node) const {
  std::vector<Step> steps;
  for (; node != 0 && steps.size() < kLongestPath; node = steps_[node].from) {
    steps.push_back(steps_[node]);
  }
  std::ranges::reverse(steps);
  return steps;
}

HeapPath HeapPaths::spell(const std::vector<Step>& steps, bool names_weak_tables) const {
  HeapPath path{.text = steps.empty() || steps.front().from == 0 ? "(roots)" : "…"};
  std::string& text = path.text;
  EdgeKind before = EdgeKind::Content;
  bool is_main_frame = false;
  for (std::size_t at = 0; at < steps.size(); ++at) {
    if (at == kLongestSpelling / 2 && steps.size() > kLongestSpelling) {
      at = steps.size() - (kLongestSpelling / 2);
      text += " … ";
    }
    const HeapGraph::Edge& edge = graph_.edges[steps[at].edge];
    const std::string name(has_name(edge.kind) ? graph_.names[edge.label] : "");
    const std::string target(graph_.names[graph_.nodes[edge.target].name]);
    switch (edge.kind) {
      case EdgeKind::Globals: path = {"_G", "global"}; break;
      case EdgeKind::Modules: path = {"package.loaded", "module"}; break;
      case EdgeKind::Registry: path = {"registry", "registry"}; break;
      case EdgeKind::MainThread: path = {"(main thread)", "stack"}; break;
      case EdgeKind::Field: {
        const bool is_bare =
            before == EdgeKind::Modules || (before == EdgeKind::Globals && is_identifier(name));
        is_bare ? text = name : text += field_step(name);
        break;
      }
      case EdgeKind::Entry: text += "[" + name + "]"; break;
      case EdgeKind::Item: absl::StrAppend(&text, "[", +edge.label, "]"); break;
      case EdgeKind::Key: text += " -> key"; break;
      case EdgeKind::Metatable: text = "getmetatable(" + text + ")"; break;
      case EdgeKind::Upvalue: text += " -> upvalue " + name; break;
      case EdgeKind::UserValue: absl::StrAppend(&text, " -> user value ", +edge.label); break;
      case EdgeKind::Internal: (at == 1 ? text = "" : text += " -> ") += "(" + name + ")"; break;
      case EdgeKind::Frame:
        is_main_frame = before == EdgeKind::MainThread;
        if (is_main_frame) path.root = "local of " + target;
        if (at + 1 == steps.size()) text += " -> call of " + target;
        break;
      case EdgeKind::Local:
        std::exchange(is_main_frame, false) ? text = name : text += " -> local " + name;
        break;
      case EdgeKind::Ephemeron: {
        const bool names_table = names_weak_tables && dominators_.is_reachable(edge.label);
        text = (names_table ? spell(steps_to(edge.label), false).text : "(weak table)") + "[" +
               text + "]";
        break;
      }
      default: break;
    }
    before = edge.kind;
  }
  return path;
}

std::vector<HeapPath> HeapPaths::all(HeapNode node) const {
  std::vector<HeapPath> paths{best(node)};
  const std::vector<Step> steps = steps_to(node);
  for (int climbed = 0; climbed < kMostStepsToFork && climbed < std::ssize(steps); ++climbed) {
    const auto last = steps.end() - 1 - climbed;
    const HeapNode fork = graph_.edges[last->edge].target;
    if (is_origin(fork)) break;
    const auto is_other_holder = [&](HeapNode referrer) {
      return referrer != last->from && dominators_.is_reachable(referrer) &&
             !dominators_.retains(fork, referrer);
    };
    std::size_t tried = 0;
    for (const HeapNode referrer : dominators_.referrers(fork)) {
      if (!is_other_holder(referrer)) continue;
      if (++tried > kMostReferrersTried) break;
      std::vector<Step> other = steps_to(referrer);
      const HeapGraph::Edge* edge = graph_.edges_of(referrer).data();
      while (edge->target != fork || !edge->retains()) ++edge;
      const auto is_from_fork = [&](const Step& step) { return step.from == fork; };
      if (std::ranges::any_of(other, is_from_fork)) continue;
      other.push_back({referrer, static_cast<std::uint32_t>(edge - graph_.edges.data())});
      other.insert(other.end(), last + 1, steps.end());
      HeapPath path = spell(other, true);
      if (std::ranges::count(paths, path.text, &HeapPath::text) == 0)
        paths.push_back(std::move(path));
      if (paths.size() == kMostPaths) return paths;
    }
  }
  return paths;
}

}  // namespace perilune::profiler
