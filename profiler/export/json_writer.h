// Streams JSON into a sink. A trace has millions of values, which a document in memory would hold
// at many times their size.
//
// Strings may be any bytes. The result is valid UTF-8, and has no `<`, so it can stand inside an
// HTML script element.
#pragma once

#include <concepts>
#include <string_view>

#include "profiler/export/sink.h"

namespace perilune::profiler {

class JsonWriter {
 public:
  explicit JsonWriter(Sink& sink) : sink_(sink) {}

  JsonWriter& begin_object() { return open('{'); }
  JsonWriter& end_object() { return close('}'); }
  JsonWriter& begin_array() { return open('['); }
  JsonWriter& end_array() { return close(']'); }
  JsonWriter& key(std::string_view name);

  JsonWriter& value(std::string_view text);
  // JSON has no infinities or NaN: they become null.
  JsonWriter& value(double number);
  JsonWriter& value(std::same_as<bool> auto truth) { return raw(truth ? "true" : "false"); }
  template <std::integral Integer>
    requires(!std::same_as<Integer, bool>)
  JsonWriter& value(Integer number) {
    separate();
    sink_.write(+number);
    return *this;
  }
  // A value that is JSON already.
  JsonWriter& raw(std::string_view json);

  template <typename Value>
  JsonWriter& field(std::string_view name, const Value& content) {
    return key(name).value(content);
  }

  // A field that holds `project(item)` for each of `items`.
  template <typename Items, typename Project>
  JsonWriter& column(std::string_view name, const Items& items, Project project) {
    key(name).begin_array();
    for (const auto& item : items) value(project(item));
    return end_array();
  }

 private:
  JsonWriter& open(char bracket);
  JsonWriter& close(char bracket);
  void separate() {
    if (after_value_) sink_.write(',');
    after_value_ = true;
  }

  Sink& sink_;
  bool after_value_ = false;
};

}  // namespace perilune::profiler
