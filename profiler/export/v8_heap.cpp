// V8's heap snapshot format, which Chrome DevTools reads. It scans the text rather than parsing it,
// so the keys must come in this order.
#include "absl/strings/str_cat.h"
#include "profiler/export/formats.h"
#include "profiler/export/json_writer.h"
#include "profiler/heap/analysis.h"

namespace perilune::profiler {
namespace {

constexpr std::string_view kV8Meta = R"json({
"node_fields":["type","name","id","self_size","edge_count","trace_node_id","detachedness"],
"node_types":[["hidden","array","string","object","code","closure","regexp","number","native","synthetic","concatenated string","sliced string","symbol","bigint","object shape"],"string","number","number","number","number","number"],
"edge_fields":["type","name_or_index","to_node"],
"edge_types":[["context","element","property","internal","hidden","shortcut","weak"],"string_or_number","node"],
"trace_function_info_fields":["function_id","name","script_name","script_id","line","column"],
"trace_node_fields":["id","function_info_index","count","size","children"],
"sample_fields":["timestamp_us","last_assigned_id"],
"location_fields":["object_index","script_id","line","column"]})json";
constexpr std::uint64_t kV8NodeFields = 7;

// By ObjectKind, as indices into the types above.
constexpr std::array<int, index_of(ObjectKind::Internal) + 1> kV8NodeTypes = {9, 3, 2, 5, 3,
                                                                              3, 3, 0, 4, 0};

struct V8Edge {
  enum Type : std::uint8_t { kContext, kElement, kProperty, kInternal, kWeak = 6 } type;
  const char* name = "";
};
// By EdgeKind.
constexpr std::array<V8Edge, index_of(EdgeKind::MainThread) + 1> kV8Edges = {
    {{V8Edge::kProperty},
     {V8Edge::kProperty},
     {V8Edge::kContext},
     {V8Edge::kContext},
     {V8Edge::kInternal},
     {V8Edge::kElement},
     {V8Edge::kElement},
     {V8Edge::kProperty, "(key)"},
     {V8Edge::kProperty, "(metatable)"},
     {V8Edge::kInternal, "value"},
     {V8Edge::kProperty, "(call)"},
     {V8Edge::kWeak, "(weak)"},
     {V8Edge::kProperty, "(value under this weak key)"},
     {V8Edge::kProperty, "_G"},
     {V8Edge::kProperty, "package.loaded"},
     {V8Edge::kProperty, "registry"},
     {V8Edge::kProperty, "(main thread)"}}};

// The file's strings are the graph's names, then those of the classes, the edges and the places.
class V8HeapWriter {
 public:
  V8HeapWriter(const HeapAnalysis& heap, Sink& sink)
      : heap_(heap),
        graph_(heap.graph),
        sink_(sink),
        json_(sink),
        first_class_(graph_.names.size()),
        first_edge_(first_class_ + heap.classes.names().size()),
        first_place_(first_edge_ + kV8Edges.size()),
        allocated_(graph_.places.size()) {
    for (const HeapGraph::Node& node : graph_.nodes) {
      if (!node.is_allocation_site) continue;
      has_sites_ = true;
      ++allocated_[node.place].first;
      allocated_[node.place].second += node.size;
    }
  }

  void write() {
    json_.begin_object().key("snapshot").begin_object().key("meta").raw(kV8Meta);
    json_.field("node_count", graph_.nodes.size()).field("edge_count", graph_.edges.size());
    json_.field("trace_function_count", has_sites_ ? graph_.places.size() : 0).end_object();
    write_nodes();
    write_edges();
    write_sites();
    json_.key("samples").begin_array().end_array().key("locations").begin_array().end_array();
    write_strings();
    json_.end_object();
    sink_.write('\n');
  }

 private:
  void write_nodes() {
    json_.key("nodes").begin_array();
    for (HeapNode id = 0; id < graph_.nodes.size(); ++id) {
      const HeapGraph::Node& node = graph_.nodes[id];
      const bool is_named = node.name != 0 || node.kind == ObjectKind::String;
      json_.value(kV8NodeTypes[index_of(node.kind)])
          .value(is_named ? node.name : first_class_ + heap_.classes.of(id));
      json_.value((2 * id) + 1).value(node.size).value(graph_.edges_of(id).size());
      json_.value(node.is_allocation_site ? node.place + 1 : 0).value(0);
    }
    json_.end_array();
  }

  void write_edges() {
    json_.key("edges").begin_array();
    for (HeapNode id = 0; id < graph_.nodes.size(); ++id) {
      for (const HeapGraph::Edge& edge : graph_.edges_of(id)) {
        // DevTools takes the root's elements for what the program itself holds.
        json_.value(index_of(id == 0 ? V8Edge::kElement : kV8Edges[index_of(edge.kind)].type));
        json_.value(has_label(edge.kind) || id == 0 ? edge.label
                                                    : first_edge_ + index_of(edge.kind));
        json_.value(edge.target * kV8NodeFields);
      }
    }
    json_.end_array();
  }

  // Each line that allocated is a stack of one frame, under a root that is place 0.
  void write_sites() {
    const std::size_t count = has_sites_ ? graph_.places.size() : 0;
    json_.key("trace_function_infos").begin_array();
    for (std::size_t i = 0; i < count; ++i) {
      json_.value(i).value(first_place_ + (2 * i)).value(first_place_ + (2 * i) + 1);
      json_.value(0).value(graph_.places[i].line).value(1);
    }
    json_.end_array().key("trace_tree").begin_array();
    for (std::size_t i = 0; i < count; ++i) {
      json_.value(i + 1)
          .value(i)
          .value(allocated_[i].first)
          .value(allocated_[i].second)
          .begin_array();
      if (i > 0) json_.end_array();
    }
    if (has_sites_) json_.end_array();
    json_.end_array();
  }

  void write_strings() {
    json_.key("strings").begin_array();
    for (const std::string_view name : graph_.names) json_.value(name);
    for (const std::string& name : heap_.classes.names()) json_.value(name);
    for (const V8Edge& edge : kV8Edges) json_.value(edge.name);
    for (const HeapPlace& place : graph_.places) {
      json_.value(place.line == 0 ? "(root)"
                                  : absl::StrCat(std::string(place.source), ":", place.line));
      json_.value(place.source);
    }
    json_.end_array();
  }

  const HeapAnalysis& heap_;
  const HeapGraph& graph_;
  Sink& sink_;
  JsonWriter json_;
  const std::size_t first_class_, first_edge_, first_place_;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> allocated_;  // By place: count and bytes.
  bool has_sites_ = false;
};

}  // namespace

void write_v8_heap(const Profile& profile, const ReportOptions& /*options*/, Sink& sink) {
  if (const auto heap = analyse_heap(profile)) V8HeapWriter(*heap, sink).write();
}

}  // namespace perilune::profiler
