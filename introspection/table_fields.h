// Fills in the table on top of the stack, for the modules that hand figures to scripts.
#pragma once

#include <cstdint>
#include <string_view>

#include "introspection/lua_api.h"
#include "profiler/report/report_data.h"

namespace perilune::introspection {

inline void push_text(lua_State* L, std::string_view text) {
  lua_pushlstring(L, text.data(), text.size());
}

inline void set_text(lua_State* L, const char* key, std::string_view text) {
  push_text(L, text);
  lua_setfield(L, -2, key);
}

inline void set_number(lua_State* L, const char* key, std::int64_t number) {
  lua_pushinteger(L, number);
  lua_setfield(L, -2, key);
}

inline void set_reading(lua_State* L, std::string_view name, double value) {
  push_text(L, name);
  lua_pushnumber(L, value);
  lua_rawset(L, -3);
}

// In module_reports.cpp. The first pushes one result, as `answer` wants.
int push_report(lua_State* L, const profiler::ReportValue& report);
void push_event(lua_State* L, const profiler::Profile& profile, const profiler::Event& event);

}  // namespace perilune::introspection
