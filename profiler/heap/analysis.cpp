#include "profiler/heap/analysis.h"

#include <algorithm>
#include <map>

#include "profiler/system/locks.h"

namespace perilune::profiler {
namespace {

// A holder is listed if it has one part in this many.
constexpr std::int64_t kSmallestShare = 200;
constexpr std::size_t kListedShares = 5;
constexpr int kMostStepsToPlace = 32;

template <typename Share>
void keep_largest(std::vector<Share>& shares, std::size_t count) {
  std::erase_if(shares, [](const Share& share) { return share.bytes == 0; });
  std::ranges::sort(shares, std::greater(), &Share::bytes);
  shares.resize(std::min(shares.size(), count));
}

// For each node, the one of `base` that the same steps lead to.
std::vector<HeapNode> counterparts(const HeapAnalysis& heap, const HeapAnalysis& base) {
  using StepKey = std::tuple<EdgeKind, std::string_view, std::uint32_t>;
  const auto key_of = [](const HeapGraph& graph, const HeapGraph::Edge& edge) -> StepKey {
    if (has_name(edge.kind)) return {edge.kind, graph.names[edge.label], 0};
    if (edge.kind == EdgeKind::Frame)
      return {edge.kind, graph.names[graph.nodes[edge.target].name], 0};
    return {edge.kind, {}, edge.kind == EdgeKind::Ephemeron ? 0U : edge.label};
  };
  std::vector<HeapNode> matches(heap.graph.nodes.size(), kNoHeapNode);
  std::vector<bool> is_taken(base.graph.nodes.size());
  matches[0] = 0;
  // Steps that are alike, such as those to a table's keys, are matched in their order.
  std::vector<std::pair<StepKey, std::uint32_t>> steps;
  for (const HeapNode node : heap.paths.in_order()) {
    if (matches[node] == kNoHeapNode) continue;
    const std::span<const HeapGraph::Edge> earlier = base.graph.edges_of(matches[node]);
    steps.clear();
    for (const HeapGraph::Edge& edge : earlier) {
      if (edge.retains()) steps.emplace_back(key_of(base.graph, edge), &edge - earlier.data());
    }
    std::ranges::sort(steps);
    HashMap<StepKey, std::size_t> repeats;
    for (const HeapGraph::Edge& edge : heap.graph.edges_of(node)) {
      if (edge.target == 0 || &heap.paths.last_edge(edge.target) != &edge) continue;
      const StepKey key = key_of(heap.graph, edge);
      auto at = static_cast<std::size_t>(std::ranges::lower_bound(steps, std::pair(key, 0U)) -
                                         steps.begin());
      if (at + 1 < steps.size() && steps[at + 1].first == key) at += repeats[key]++;
      if (at >= steps.size() || steps[at].first != key) continue;
      const HeapNode match = earlier[steps[at].second].target;
      if (is_taken[match]) continue;
      is_taken[match] = true;
      matches[edge.target] = match;
    }
  }
  return matches;
}

}  // namespace

std::string Retainer::title() const {
  std::string text = paths.front().text;
  if (kind != Holding::Kind::Shared) return text;
  for (const HeapPath& path : std::span(paths).subspan(1)) text += " and " + path.text;
  return text;
}

HeapAnalysis::HeapAnalysis(std::vector<HeapSnapshotPointer> read) : snapshots(std::move(read)) {
  count_classes();
  retainers = find_retainers(dominators.retained_bytes);
}

void HeapAnalysis::count_classes() {
  for (const std::string& name : classes.names()) by_class.push_back({name});
  // What an instance retains is counted once, also where that includes other instances.
  std::vector<std::size_t> counted_until(by_class.size());
  for (const HeapNode node : dominators.retained(0)) {
    if (!graph.is_object(node)) continue;
    ++object_count;
    ClassShare& share = by_class[classes.of(node)];
    ++share.count;
    share.bytes += static_cast<std::int64_t>(graph.nodes[node].size);
    if (share.count == 1 ||
        dominators.retained_bytes[node] > dominators.retained_bytes[share.largest]) {
      share.largest = node;
    }
    if (dominators.position(node) < counted_until[classes.of(node)]) continue;
    counted_until[classes.of(node)] = dominators.position(node) + dominators.retained(node).size();
    share.retained_bytes += dominators.retained_bytes[node];
  }
  keep_largest(by_class, SIZE_MAX);
}

HeapPlace HeapAnalysis::place_of(HeapNode node) const {
  for (int steps = 0; steps < kMostStepsToPlace && node != 0; ++steps) {
    if (graph.nodes[node].place != 0) return graph.places[graph.nodes[node].place];
    node = paths.last_step(node).from;
  }
  return {};
}

Retainer HeapAnalysis::describe(const Holding& holding) const {
  const HeapNode holder = holding.holders.front();
  Retainer row{.kind = holding.kind, .place = place_of(holder)};
  if (holding.kind == Holding::Kind::Shared) {
    row.type = "shared";
    for (const HeapNode each : holding.holders) row.paths.push_back(paths.best(each));
    std::ranges::sort(row.paths, {}, &HeapPath::text);
  } else {
    row.type = classes.names()[classes.of(holder)];
    row.paths = paths.all(holder);
    row.self_bytes = static_cast<std::int64_t>(graph.nodes[holder].size);
  }
  std::map<HeapClasses::Id, ClassShare> by_id;
  std::map<std::pair<std::string_view, std::uint32_t>, PlaceShare> by_line;
  const auto add = [&](HeapNode node) {
    if (!graph.is_object(node)) return;
    const HeapGraph::Node& object = graph.nodes[node];
    ClassShare& share = by_id[classes.of(node)];
    ++share.count;
    ++row.retained_count;
    share.bytes += static_cast<std::int64_t>(object.size);
    row.retained_bytes += static_cast<std::int64_t>(object.size);
    if (!object.is_allocation_site) return;
    const HeapPlace& place = graph.places[object.place];
    const auto sampled = graph.sampled_bytes.find(node);
    by_line.try_emplace({place.source, place.line}, PlaceShare{place}).first->second.bytes +=
        static_cast<std::int64_t>(sampled != graph.sampled_bytes.end() ? sampled->second
                                                                       : object.size);
  };
  if (holding.kind == Holding::Kind::Rest) add(holder);
  for (const HeapNode member : holding.members)
    std::ranges::for_each(dominators.retained(member), add);
  for (auto& [id, share] : by_id)
    row.classes.emplace_back(std::move(share)).name = classes.names()[id];
  for (auto& [line, share] : by_line) {
    row.lines.push_back({share.place, std::min(share.bytes, row.retained_bytes)});
  }
  keep_largest(row.classes, kListedShares);
  keep_largest(row.lines, kListedShares);
  return row;
}

std::vector<Retainer> HeapAnalysis::find_retainers(std::span<const std::int64_t> weights) const {
  std::int64_t whole = weights[0];
  for (const std::int64_t weight : weights) whole = std::max(whole, weight);
  std::vector<Retainer> rows;
  const HolderSearch search(graph, dominators, paths, weights);
  for (const Holding& holding : search.find(1 + (whole / kSmallestShare))) {
    rows.emplace_back(describe(holding)).growth = holding.weight;
  }
  return rows;
}

std::vector<Retainer> HeapAnalysis::grown_since(const HeapAnalysis& base) const {
  const std::vector<HeapNode> matches = counterparts(*this, base);
  std::vector<std::int64_t> growth(matches.size()), in_parts(matches.size());
  const std::span<const HeapNode> all = dominators.retained(0);
  for (auto each = all.rbegin(); each != all.rend(); ++each) {
    const HeapNode node = *each, match = matches[node];
    const std::int64_t before = match != kNoHeapNode ? base.dominators.retained_bytes[match] : 0;
    // What one global lost must not hide what another gained.
    growth[node] =
        paths.is_origin(node) ? in_parts[node] : dominators.retained_bytes[node] - before;
    if (paths.is_origin(node)) {
      const std::uint64_t size_before = match != kNoHeapNode ? base.graph.nodes[match].size : 0;
      growth[node] += static_cast<std::int64_t>(graph.nodes[node].size - size_before);
    }
    growth[node] = std::max<std::int64_t>(growth[node], 0);
    if (node != 0) in_parts[dominators.parent(node)] += growth[node];
  }
  return find_retainers(growth);
}

std::shared_ptr<const HeapAnalysis> analyse_heap(const Profile& profile) {
  if (profile.heaps.empty()) return nullptr;
  static Mutex& mutex = *new Mutex;
  const HeapSnapshot& keeper = *profile.heaps.front();
  Lock lock(mutex);
  if (keeper.analysis && keeper.analysed == profile.heaps.size()) return keeper.analysis;
  lock.unlock();
  // It must not own the snapshot that owns it.
  std::vector<HeapSnapshotPointer> read;
  for (const HeapSnapshotPointer& snapshot : profile.heaps) {
    const bool is_keeper = snapshot.get() == &keeper && !keeper.walk;
    read.push_back(is_keeper ? HeapSnapshotPointer(HeapSnapshotPointer(), &keeper)
                             : stored(snapshot));
  }
  auto analysis = std::make_shared<const HeapAnalysis>(std::move(read));
  lock.lock();
  keeper.analysed = profile.heaps.size();
  return keeper.analysis = std::move(analysis);
}

}  // namespace perilune::profiler
