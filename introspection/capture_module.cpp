// The `perilune.capture` module: reads a capture or a recording folder back.
#include <algorithm>
#include <type_traits>
#include <utility>

#include "include/perilune/perilune.h"
#include "introspection/module.h"
#include "introspection/table_fields.h"
#include "profiler/capture/recording_reader.h"
#include "profiler/system/files/file.h"

namespace perilune::introspection {
namespace {

using profiler::EventCursor;
using profiler::FrameCursor;
using profiler::RecordingReader;

// A userdata that owns a C++ object, so that an error or a `break` leaks nothing.
template <typename Object>
struct Box {
  static constexpr const char* kName = std::is_same_v<Object, RecordingReader> ? "perilune.capture"
                                       : std::is_same_v<Object, FrameCursor>   ? "perilune.frames"
                                                                               : "perilune.events";

  static Object*& at(lua_State* L, int index) {
    return *static_cast<Object**>(luaL_checkudata(L, index, kName));
  }
  static int release(lua_State* L) {
    delete std::exchange(at(L, 1), nullptr);
    return 0;
  }
  // Pushes an empty one.
  static Object*& push(lua_State* L) {
    Object*& object = *static_cast<Object**>(lua_newuserdatauv(L, sizeof(Object*), 0));
    object = nullptr;
    if (luaL_newmetatable(L, kName) != 0) {
      for (const char* event : {"__gc", "__close"}) {
        lua_pushcfunction(L, release);
        lua_setfield(L, -2, event);
      }
    }
    lua_setmetatable(L, -2);
    return object;
  }
};

const RecordingReader& check_capture(lua_State* L) {
  const RecordingReader* reader = Box<RecordingReader>::at(L, 1);
  luaL_argcheck(L, reader != nullptr, 1, "the capture is closed");
  return *reader;
}

void set_readings(lua_State* L, const char* key, const std::vector<profiler::MetricValue>& values,
                  const std::vector<profiler::Metric>& columns) {
  lua_createtable(L, 0, static_cast<int>(values.size()));
  for (const auto [column, value] : values) set_reading(L, columns[column].name, value);
  lua_setfield(L, -2, key);
}

void push_row(lua_State* L, const profiler::Profile& part, const profiler::Frame& frame) {
  lua_createtable(L, 0, 9);
  set_number(L, "index", static_cast<std::int64_t>(frame.index));
  lua_pushboolean(L, frame.marked ? 1 : 0);
  lua_setfield(L, -2, "marked");
  set_number(L, "start_ns", frame.start_ns);
  set_number(L, "duration_ns", frame.duration_ns);
  if (part.figures.has(profiler::Figure::Gc)) set_number(L, "gc_ns", frame.gc_ns);
  set_number(L, "alloc_bytes", static_cast<std::int64_t>(frame.alloc_bytes));
  set_readings(L, "metrics", frame.metrics, part.metrics);
  set_readings(L, "system", frame.system, part.system_metrics);
}

void push_row(lua_State* L, const profiler::Profile& part, const profiler::Event& event) {
  push_event(L, part, event);
}

template <typename Cursor>
int next_row(lua_State* L) {
  Cursor* cursor = Box<Cursor>::at(L, lua_upvalueindex(1));
  if (cursor == nullptr) return 0;
  return answer(
      L, [&](StateProfiler&) { return cursor->next(); },
      [&](lua_State* L, const auto* row) {
        if (row == nullptr) return 0;
        push_row(L, cursor->part(), *row);
        set_text(L, "worker", cursor->part().workers[profiler::index_of(row->worker)].name);
        return 1;
      });
}

// The four values of a `for`, whose end closes the file.
template <typename Cursor, Cursor (RecordingReader::*kOpen)() const>
int iterate(lua_State* L) {
  const RecordingReader& reader = check_capture(L);
  Cursor*& cursor = Box<Cursor>::push(L);
  answer(
      L, [&](StateProfiler&) { return cursor = new Cursor((reader.*kOpen)()); },
      [](lua_State*, const Cursor*) { return 0; });
  lua_pushvalue(L, -1);
  lua_pushcclosure(L, next_row<Cursor>, 1);
  lua_pushnil(L);
  lua_pushnil(L);
  lua_pushvalue(L, -4);
  return 4;
}

template <const std::vector<profiler::Column>& (RecordingReader::*kColumns)() const>
int list_columns(lua_State* L) {
  const std::vector<profiler::Column>& columns = (check_capture(L).*kColumns)();
  return answer(
      L, [&](StateProfiler&) { return columns; },
      [](lua_State* L, const std::vector<profiler::Column>& list) {
        lua_createtable(L, static_cast<int>(list.size()), 0);
        lua_Integer index = 0;
        for (const profiler::Column& column : list) {
          lua_createtable(L, 0, 2);
          set_text(L, "name", column.name);
          set_text(L, "unit", column.unit);
          lua_rawseti(L, -2, ++index);
        }
        return 1;
      });
}

int capture_warnings(lua_State* L) {
  const RecordingReader& reader = check_capture(L);
  return answer(
      L, [&](StateProfiler&) { return reader.warnings(); },
      [](lua_State* L, const std::vector<profiler::Note>& notes) {
        lua_newtable(L);
        lua_Integer index = 0;
        for (const profiler::Note& note : notes) {
          push_text(L, note.text);
          lua_rawseti(L, -2, ++index);
        }
        return 1;
      });
}

int capture_report(lua_State* L) {
  const RecordingReader& reader = check_capture(L);
  using Report = absl::StatusOr<profiler::ReportValue>;
  const auto read = [&](StateProfiler&) -> Report {
    const absl::StatusOr<profiler::Profile> profile = reader.profile();
    if (!profile.ok()) return profile.status();
    return profiler::report_data(*profile);
  };
  return answer(L, read, [](lua_State* L, const Report& report) {
    return report.ok() ? push_report(L, *report) : push_outcome(L, report.status());
  });
}

constexpr luaL_Reg kCaptureMethods[] = {
    {"columns", list_columns<&RecordingReader::columns>},
    {"system_columns", list_columns<&RecordingReader::system_columns>},
    {"frames", iterate<FrameCursor, &RecordingReader::frames>},
    {"events", iterate<EventCursor, &RecordingReader::events>},
    {"warnings", capture_warnings},
    {"report", capture_report},
};

int open_capture(lua_State* L) {
  std::size_t length = 0;
  const char* path = luaL_checklstring(L, 1, &length);
  luaL_argcheck(L, std::string_view(path).size() == length, 1, "the file name contains a zero");
  RecordingReader*& reader = Box<RecordingReader>::push(L);
  lua_getmetatable(L, -1);
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_setfield(L, -2, "__index");
  lua_pop(L, 1);
  const auto open = [&](StateProfiler&) {
    absl::StatusOr<RecordingReader> opened = RecordingReader::open(profiler::absolute_path(path));
    if (opened.ok() && length > 0) {
      reader = new RecordingReader(*std::move(opened));
      return absl::OkStatus();
    }
    const std::string reason(opened.ok() ? "no such file" : opened.status().message());
    return absl::NotFoundError(std::string(path) + ": " + reason);
  };
  const int failure = answer(L, open, [](lua_State* L, const absl::Status& status) {
    return status.ok() ? 0 : push_outcome(L, status);
  });
  return failure != 0 ? failure : 1;
}

}  // namespace

bool is_capture_function(lua_CFunction function) {
  return function == luaopen_perilune_capture || function == open_capture ||
         function == next_row<FrameCursor> || function == next_row<EventCursor> ||
         std::ranges::find(kCaptureMethods, function, &luaL_Reg::func) != std::end(kCaptureMethods);
}

void push_capture_module(lua_State* L) {
  lua_createtable(L, 0, 1);
  lua_createtable(L, 0, std::size(kCaptureMethods));
  for (const luaL_Reg& method : kCaptureMethods) {
    lua_pushcfunction(L, method.func);
    lua_setfield(L, -2, method.name);
  }
  lua_pushcclosure(L, open_capture, 1);
  lua_setfield(L, -2, "open");
}

}  // namespace perilune::introspection
