#include "profiler/heap/graph.h"

#include <algorithm>
#include <tuple>

#include "profiler/core/ids.h"

namespace perilune::profiler {
namespace {

// With these bounds, no sum of sizes overflows.
constexpr std::uint64_t kLargestObject = std::uint64_t{1} << 35;
constexpr std::size_t kMostNodes = kLargestLabel;
constexpr std::size_t kMostEdges = std::size_t{1} << 31;

// Takes numbers and texts from a block. After a fault it gives only zeros.
class RecordCursor {
 public:
  explicit RecordCursor(std::string_view block) : rest_(block) {}

  std::uint64_t number(std::uint64_t largest = UINT64_MAX) {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const auto byte = static_cast<std::uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return value <= largest ? value : fail();
    }
    return fail();
  }
  std::uint32_t index(std::size_t count) { return static_cast<std::uint32_t>(number(count - 1)); }
  std::uint64_t id(std::uint64_t& last) {
    const std::uint64_t code = number();
    return last += (code >> 1) ^ (0 - (code & 1));
  }
  std::string_view text() {
    const std::uint64_t size = number();
    const std::string_view text = rest_.substr(0, size <= rest_.size() ? size : fail());
    rest_.remove_prefix(text.size());
    return text;
  }
  std::uint64_t fail() {
    has_failed_ = true;
    rest_ = {};
    return 0;
  }

  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  [[nodiscard]] bool has_failed() const { return has_failed_; }

 private:
  std::string_view rest_;
  bool has_failed_ = false;
};

using NameLabels = HashMap<std::string_view, std::uint32_t>;

// Reads one snapshot twice: for its objects, and then, as a reference may come before the object
// that it leads to, for its references.
class SnapshotReader {
 public:
  SnapshotReader(const HeapSnapshot& snapshot, HeapGraph& graph, NameLabels& labels)
      : snapshot_(snapshot), graph_(graph), labels_(labels), first_(next_node()) {}

  void read() {
    read_records<Pass::Objects>();
    graph_.is_whole &= has_ended_;
    for (Ephemeron& entry : ephemerons_) entry.key = node_of(entry.key);
    std::ranges::sort(ephemerons_, std::greater(), &Ephemeron::key);
    graph_.edges.reserve(graph_.edges.size() + edge_count_);
    read_records<Pass::References>();
    close_node();
  }

 private:
  enum class Pass : std::uint8_t { Objects, References };
  struct Ephemeron {
    std::uint64_t key;  // An id, and then a node.
    std::uint64_t value;
    HeapNode table;
  };

  [[nodiscard]] HeapNode next_node() const { return static_cast<HeapNode>(graph_.nodes.size()); }
  [[nodiscard]] HeapNode node_of(std::uint64_t id) const {
    const auto found = nodes_.find(id);
    return found != nodes_.end() ? found->second : kNoHeapNode;
  }

  // The second pass goes exactly as far as the first did.
  template <Pass kPass>
  void read_records() {
    recent_ = {};
    current_ = kNoHeapNode;
    std::size_t done = 0;
    for (const std::string& block : snapshot_.blocks) {
      for (RecordCursor in(block); !in.at_end(); ++done) {
        if (kPass == Pass::Objects ? has_ended_ : done == records_) return;
        read_record<kPass>(in);
        if (in.has_failed()) return;
        if (kPass == Pass::Objects) ++records_;
      }
    }
  }

  template <Pass kPass>
  void read_record(RecordCursor& in) {
    const std::size_t code = in.index(index_of(HeapRecord::End) + 1);
    if (code <= index_of(ObjectKind::Internal)) {
      return read_object<kPass>(static_cast<ObjectKind>(code), in);
    }
    const std::size_t edge_kind = code - index_of(HeapRecord::FirstEdge);
    if (edge_kind <= index_of(EdgeKind::MainThread) && current_ != kNoHeapNode) {
      return read_edge<kPass>(static_cast<EdgeKind>(edge_kind), in);
    }
    read_description(static_cast<HeapRecord>(code), in, kPass == Pass::Objects);
  }

  template <Pass kPass>
  void read_object(ObjectKind kind, RecordCursor& in) {
    const std::uint64_t id = in.id(recent_.of_object());
    const std::uint64_t size = in.number(kLargestObject);
    if (kPass == Pass::References) {
      close_node();
      current_ = current_ == kNoHeapNode ? first_ : current_ + 1;
      graph_.nodes[current_].first_edge = static_cast<std::uint32_t>(graph_.edges.size());
      return;
    }
    if (next_node() == kMostNodes || (kind == ObjectKind::Root) != nodes_.empty()) in.fail();
    if (in.has_failed()) return;
    nodes_.try_emplace(id, current_ = next_node());
    graph_.nodes.push_back({.size = size, .kind = kind});
  }

  template <Pass kPass>
  void read_edge(EdgeKind kind, RecordCursor& in) {
    const std::uint32_t label =
        has_label(kind) ? in.index(has_name(kind) ? names_.size() : kLargestLabel + 1) : 0;
    const std::uint64_t target = in.id(recent_.of_edge(kind, label));
    if (kPass == Pass::Objects && graph_.edges.size() + ++edge_count_ == kMostEdges) in.fail();
    if (kind == EdgeKind::Ephemeron) {
      const std::uint64_t key = in.id(recent_.of_edge(EdgeKind::Key, 0));
      if (kPass == Pass::Objects && !in.has_failed())
        ephemerons_.push_back({key, target, current_});
    } else if (kPass == Pass::References) {
      add_edge(kind, target, has_name(kind) ? names_[label] : label);
    }
  }

  void read_description(HeapRecord record, RecordCursor& in, bool keeps) {
    HeapGraph::Node ignored;
    HeapGraph::Node& node = keeps && current_ != kNoHeapNode ? graph_.nodes[current_] : ignored;
    switch (record) {
      case HeapRecord::Name:
        if (const std::string_view text = in.text(); keeps) names_.push_back(label_of(text));
        break;
      case HeapRecord::Place: {
        const HeapPlace place{graph_.names[names_[in.index(names_.size())]],
                              graph_.names[names_[in.index(names_.size())]], in.index(UINT32_MAX)};
        if (!keeps) break;
        places_.push_back(static_cast<std::uint32_t>(graph_.places.size()));
        graph_.places.push_back(place);
        break;
      }
      case HeapRecord::Named: node.name = names_[in.index(names_.size())]; break;
      case HeapRecord::Text:
        if (const std::string_view text = in.text(); keeps) node.name = add_name(text);
        break;
      case HeapRecord::DefinedAt: node.place = places_[in.index(places_.size())]; break;
      case HeapRecord::AllocatedAt:
        node.place = places_[in.index(places_.size())];
        node.is_allocation_site = true;
        if (const std::uint64_t bytes = in.number(kLargestObject); keeps && bytes != 0) {
          graph_.sampled_bytes[current_] = bytes;
        }
        break;
      case HeapRecord::End: {
        const std::uint64_t bytes = in.number(kLargestObject << 10);
        graph_.sizes_are_estimates |= in.number(1) != 0;
        if (keeps) graph_.heap_bytes += bytes;
        has_ended_ = !in.has_failed();
        break;
      }
      default: in.fail();
    }
  }

  std::uint32_t add_name(std::string_view text) {
    if (graph_.names.size() > kLargestLabel) return 0;
    graph_.names.push_back(text);
    return static_cast<std::uint32_t>(graph_.names.size() - 1);
  }
  std::uint32_t label_of(std::string_view text) {
    const auto [entry, is_new] = labels_.try_emplace(text);
    if (is_new) entry->second = add_name(text);
    return entry->second;
  }

  void add_edge(EdgeKind kind, std::uint64_t id, std::uint32_t label) {
    if (const HeapNode target = node_of(id); target != kNoHeapNode) {
      graph_.edges.emplace_back(target, kind, label);
    }
  }

  // A key holds the values that weak tables have for it.
  void close_node() {
    if (current_ == kNoHeapNode) return;
    for (; !ephemerons_.empty() && ephemerons_.back().key == current_; ephemerons_.pop_back()) {
      add_edge(EdgeKind::Ephemeron, ephemerons_.back().value, ephemerons_.back().table);
    }
  }

  const HeapSnapshot& snapshot_;
  HeapGraph& graph_;
  NameLabels& labels_;
  const HeapNode first_;
  HeapNode current_ = kNoHeapNode;
  RecentIds recent_;
  HashMap<std::uint64_t, HeapNode> nodes_;
  // The graph's numbers for the snapshot's own.
  std::vector<std::uint32_t> names_{0}, places_{0};
  std::vector<Ephemeron> ephemerons_;
  std::size_t records_ = 0;
  std::size_t edge_count_ = 0;
  bool has_ended_ = false;
};

}  // namespace

HeapGraph::HeapGraph(std::span<const HeapSnapshotPointer> read) : nodes(1), edges(read.size()) {
  NameLabels labels;
  for (std::uint32_t index = 0; index < read.size(); ++index) {
    const auto root = static_cast<HeapNode>(nodes.size());
    SnapshotReader(*read[index], *this, labels).read();
    edges[index] = {root < nodes.size() ? root : 0, EdgeKind::Content, index};
  }
}

const HeapGraph::Edge* HeapGraph::field(HeapNode table, std::string_view name) const {
  for (const Edge& edge : edges_of(table)) {
    if (edge.kind == EdgeKind::Field && names[edge.label] == name) return &edge;
  }
  return nullptr;
}

std::string_view object_kind_name(ObjectKind kind) {
  constexpr std::array<std::string_view, index_of(ObjectKind::Internal) + 1> kNames = {
      "root",      "table", "string",  "function", "userdata",
      "coroutine", "frame", "upvalue", "code",     "internal"};
  return kNames[index_of(kind)];
}

}  // namespace perilune::profiler
