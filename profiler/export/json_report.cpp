#include "profiler/export/formats.h"
#include "profiler/export/json_writer.h"
#include "profiler/report/report_data.h"

namespace perilune::profiler {
namespace {

struct ReportValueWriter {
  JsonWriter& json;

  void operator()(const ReportList& list) const {
    json.begin_array();
    for (const ReportValue& item : list) std::visit(*this, item.content);
    json.end_array();
  }
  void operator()(const ReportFields& fields) const {
    json.begin_object();
    for (const auto& [key, value] : fields) {
      json.key(key);
      std::visit(*this, value.content);
    }
    json.end_object();
  }
  void operator()(const auto& scalar) const { json.value(scalar); }
};

}  // namespace

void write_json_report(const Profile& profile, const ReportOptions&, Sink& sink) {
  JsonWriter json(sink);
  std::visit(ReportValueWriter{json}, report_data(profile).content);
  sink.write('\n');
}

}  // namespace perilune::profiler
