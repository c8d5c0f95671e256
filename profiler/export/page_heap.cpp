#include "profiler/export/page_data.h"
#include "profiler/heap/retained_tree.h"
#include "profiler/report/printable.h"

namespace perilune::profiler {
namespace {

constexpr std::size_t kPageGroups = 2000;
constexpr std::size_t kPageClasses = 200;

class PageHeapWriter {
 public:
  PageHeapWriter(const HeapAnalysis& heap, const FileIndex& file_index, JsonWriter& json)
      : heap_(heap), file_index_(file_index), json_(json) {}

  void write() {
    json_.begin_object().field("bytes", heap_.total_bytes()).field("count", heap_.object_count);
    json_.field("estimated", heap_.graph.sizes_are_estimates).key("holders").begin_array();
    for (const Retainer& row : heap_.retainers) write_holder(row);
    json_.end_array().key("groups").begin_array();
    for (const RetainedGroup& group : retained_tree(heap_, kPageGroups)) {
      begin_row(group.name, group.count, group.retained_bytes).field("parent", group.parent);
      end_row_with_example(group.largest);
    }
    json_.end_array().key("classes").begin_array();
    for (const ClassShare& row :
         std::span(heap_.by_class).first(std::min(kPageClasses, heap_.by_class.size()))) {
      begin_row(row.name, row.count, row.retained_bytes).field("own", row.bytes);
      end_row_with_example(row.largest);
    }
    json_.end_array().field("allClasses", heap_.by_class.size()).end_object();
  }

 private:
  JsonWriter& begin_row(std::string_view name, std::int64_t count, std::int64_t retained) {
    json_.begin_object().field("name", printable(name));
    return json_.field("count", count).field("retained", retained);
  }

  void write_place(const HeapPlace& place, std::int64_t bytes) {
    const Function function{.source = std::string(place.source), .path = std::string(place.path)};
    json_.begin_object().field("file", file_index_(function)).field("line", place.line);
    json_.field("bytes", bytes).end_object();
  }

  void write_whereabouts(std::span<const HeapPath> paths, const HeapPlace& place) {
    json_.key("paths").begin_array();
    for (const HeapPath& path : paths) {
      json_.begin_object().field("text", printable(path.text));
      json_.field("root", printable(path.root)).end_object();
    }
    json_.end_array();
    if (place.source.empty()) return;
    json_.key("place");
    write_place(place, 0);
  }

  void end_row_with_example(HeapNode node) {
    json_.field("type", printable(heap_.classes.names()[heap_.classes.of(node)]));
    write_whereabouts(node != 0 ? heap_.paths.all(node) : std::vector<HeapPath>(),
                      heap_.place_of(node));
    json_.end_object();
  }

  void write_holder(const Retainer& row) {
    const std::string name = row.title() + (row.kind == Holding::Kind::Rest ? " (the rest)" : "");
    begin_row(name, row.retained_count, row.retained_bytes).field("type", printable(row.type));
    write_whereabouts(row.paths, row.place);
    json_.key("holds").begin_array();
    for (const ClassShare& share : row.classes) {
      json_.begin_object().field("name", printable(share.name)).field("count", share.count);
      json_.field("bytes", share.bytes).end_object();
    }
    json_.end_array().key("lines").begin_array();
    for (const PlaceShare& share : row.lines) write_place(share.place, share.bytes);
    json_.end_array().end_object();
  }

  const HeapAnalysis& heap_;
  const FileIndex& file_index_;
  JsonWriter& json_;
};

}  // namespace

void write_page_heap(const HeapAnalysis& heap, const FileIndex& file_index, JsonWriter& json) {
  PageHeapWriter(heap, file_index, json).write();
}

}  // namespace perilune::profiler
