#include "agent/heap_walk.h"

#include <cstring>

#include "agent/anatomy.h"
#include "agent/frames.h"
#include "agent/object_sizes.h"
#include "profiler/core/hash_table.h"
#include "profiler/heap/writer.h"

namespace perilune::agent {
namespace {

using profiler::EdgeKind;
using profiler::HeapWriter;
using profiler::ObjectKind;

// Finding a level takes time in proportion to its depth.
constexpr int kMostLevelsWalked = 20'000;

// A Lua error may leave any of its functions, so it keeps all that needs destroying in its members.
class HeapWalk {
 public:
  HeapWalk(lua_State* L, lua_State* main, profiler::Engine& profiler, FunctionIds& ids,
           const profiler::HeapSnapshot::Emit& emit)
      : state_(L), main_(main), profiler_(profiler), ids_(ids), out_(emit) {}

  static int run(lua_State* L) {
    auto& walk = *static_cast<HeapWalk*>(lua_touserdata(L, 1));
    try {
      if (lua_checkstack(L, kSlotsNeeded) != 0) walk.write_all();
    } catch (const std::bad_alloc&) {
      // It must not pass through Lua's frames.
    }
    return 0;
  }

  bool is_done = false;

 private:
  // The walk's own slots. Objects wait in the list until they are written.
  enum Slot : std::uint8_t { kList = 2, kModeKey, kModulesKey, kObject, kSlotsNeeded = 16 };

  struct Reference {
    EdgeKind kind;
    std::uint64_t target;
    std::uint32_t label;
  };

  void write_all() {
    const std::uint64_t heap_bytes =
        static_cast<std::uint64_t>(std::max(lua_gc(state_, LUA_GCCOUNT, 0), 0)) << 10;
    lua_newtable(state_);
    lua_pushliteral(state_, "__mode");
    lua_pushliteral(state_, "_LOADED");
    write_roots();
    while (waiting_ > 0) {
      lua_settop(state_, kObject - 1);
      lua_rawgeti(state_, kList, waiting_--);
      switch (lua_type(state_, kObject)) {
        case LUA_TTABLE: write_table(); break;
        case LUA_TFUNCTION: write_function(); break;
        case LUA_TTHREAD: write_thread(); break;
        default: write_userdata();
      }
    }
    out_.finish(heap_bytes, true);
    is_done = true;
  }

  [[nodiscard]] bool is_object(int index) const {
    const int type = lua_type(state_, index);
    return type >= LUA_TSTRING && type <= LUA_TTHREAD;
  }
  [[nodiscard]] std::string_view text_at(int index) const {
    std::size_t length = 0;
    const char* text = lua_tolstring(state_, index, &length);
    return {text, length};
  }
  [[nodiscard]] std::uint64_t id_at(int index) const {
    const bool is_string = lua_type(state_, index) == LUA_TSTRING;
    return reinterpret_cast<std::uintptr_t>(is_string ? text_at(index).data()
                                                      : lua_topointer(state_, index));
  }

  // Has the object on top of the stack written in its turn.
  void discover() {
    const std::uint64_t id = id_at(-1);
    if (!seen_.insert(id).second) return;
    if (lua_type(state_, -1) == LUA_TSTRING) {
      strings_.push_back(text_at(-1));
      return;
    }
    lua_pushvalue(state_, -1);
    lua_rawseti(state_, kList, ++waiting_);
  }

  // Pops the value.
  template <typename Label = std::uint32_t>
  void refer(EdgeKind kind, Label label = {}) {
    if (is_object(-1)) {
      references_.push_back({kind, id_at(-1), static_cast<std::uint32_t>(label)});
      if (kind != EdgeKind::Weak) discover();
    }
    lua_pop(state_, 1);
  }

  void write_site(std::uint64_t address) {
    if (!profiler_.config().live_heap) return;
    const auto [where, bytes] = profiler_.origin_of(reinterpret_cast<const void*>(address));
    if (where.function == profiler::FunctionId::None) return;
    out_.allocated_at(out_.place(profiler_.definition(where.function), where.line), bytes);
  }

  // An object's size is known only when its references have been gathered.
  void end_object(ObjectKind kind, std::uint64_t id, std::uint64_t size, std::uint64_t header = 0,
                  const profiler::Function* function = nullptr, int line = 0) {
    out_.object(kind, id, size);
    if (function != nullptr) {
      const auto [entry, is_new] = labels_.try_emplace(function);
      if (is_new) entry->second = out_.define_name(function->label());
      out_.named(entry->second);
      if (line >= 0) out_.defined_at(out_.place(*function, static_cast<std::uint32_t>(line)));
    }
    write_site(id - header);
    for (const Reference& each : references_) out_.edge(each.kind, each.target, each.label);
    for (const auto& [key, value] : ephemerons_) out_.ephemeron(key, value);
    for (const std::string_view text : strings_) {
      const auto address = reinterpret_cast<std::uintptr_t>(text.data());
      out_.object(ObjectKind::String, address, sizes_.string + text.size());
      out_.text(text);
      write_site(address - (sizes_.string - 1));
    }
    references_.clear();
    ephemerons_.clear();
    strings_.clear();
  }

  void write_roots() {
    lua_pushglobaltable(state_);
    refer(EdgeKind::Globals);
    lua_pushvalue(state_, kModulesKey);
    lua_rawget(state_, LUA_REGISTRYINDEX);
    refer(EdgeKind::Modules);
    if (lua_checkstack(main_, 1) != 0) {
      lua_pushthread(main_);
      host.xmove(main_, state_, 1);
      refer(EdgeKind::MainThread);
    }
    lua_pushvalue(state_, LUA_REGISTRYINDEX);
    refer(EdgeKind::Registry);
    lua_pushthread(state_);
    refer(EdgeKind::Internal, out_.name("running coroutine"));
    if (lua_getmetatable(state_, kModeKey) != 0)
      refer(EdgeKind::Internal, out_.name("metatable of a type"));
    end_object(ObjectKind::Root, 0, 0);
  }

  // Gives the text of its `__mode`.
  const char* refer_to_metatable() {
    if (lua_getmetatable(state_, kObject) == 0) return "";
    lua_pushvalue(state_, kModeKey);
    lua_rawget(state_, -2);
    const char* mode = lua_type(state_, -1) == LUA_TSTRING ? text_at(-1).data() : "";
    lua_pop(state_, 1);
    refer(EdgeKind::Metatable);
    return mode;
  }

  // The key is below the value, which is popped.
  void refer_under_key() {
    if (!is_object(-1)) return lua_pop(state_, 1);
    const int type = lua_type(state_, -2);
    if (type == LUA_TSTRING)
      return refer(EdgeKind::Field, out_.name(text_at(-2).data(), text_at(-2)));
    if (type == LUA_TNUMBER) {
      const auto [kind, label] = out_.step_under(lua_tonumber(state_, -2));
      return refer(kind, label);
    }
    const char* truth = lua_toboolean(state_, -2) != 0 ? "true" : "false";
    refer(EdgeKind::Entry, out_.name(type == LUA_TBOOLEAN ? truth : lua_typename(state_, type)));
  }

  // A value under a weak key is written even if the key turns out to be garbage, and readers then
  // find it unreachable. Before 5.2 it is the table that holds the value.
  void write_table() {
    const char* mode = refer_to_metatable();
    const bool weak_keys = std::strchr(mode, 'k') != nullptr,
               weak_values = std::strchr(mode, 'v') != nullptr;
    const auto can_be_weak = [this](int index) {
      return is_object(index) && lua_type(state_, index) != LUA_TSTRING;
    };
    std::uint64_t count = 0;
    for (lua_pushnil(state_); lua_next(state_, kObject) != 0; ++count) {
      const bool is_key_weak = weak_keys && can_be_weak(-2);
      if (weak_values && can_be_weak(-1)) {
        refer(EdgeKind::Weak);
      } else if (is_key_weak && is_object(-1) && host.version > 501) {
        ephemerons_.emplace_back(id_at(-2), id_at(-1));
        discover();
        lua_pop(state_, 1);
      } else {
        refer_under_key();
      }
      lua_pushvalue(state_, -1);
      refer(is_key_weak ? EdgeKind::Weak : EdgeKind::Key);
    }
    const std::uint64_t items = std::min<std::uint64_t>(lua_rawlen(state_, kObject), count);
    end_object(ObjectKind::Table, id_at(kObject), sizes_.of_table(items, count - items));
  }

  void refer_to_environment() {
    if (host.version != 501) return;
    host.getuservalue(state_, kObject, 1);
    refer(EdgeKind::Internal, out_.name("environment"));
  }

  const profiler::Function* definition_of(lua_State* thread, lua_Debug& frame) {
    const profiler::FunctionId id = ids_.of(thread, frame);
    return id != profiler::FunctionId::None ? &profiler_.definition(id) : nullptr;
  }

  void write_function() {
    const bool is_c = lua_iscfunction(state_, kObject) != 0;
    std::uint8_t count = 0;
    while (count < UINT8_MAX) {
      const char* name = lua_getupvalue(state_, kObject, count + 1);
      if (name == nullptr) break;
      ++count;
      refer(EdgeKind::Upvalue, is_c ? out_.numeral(count) : out_.name(name));
    }
    refer_to_environment();
    const profiler::Function* function = nullptr;
    if (!is_c) {
      const profiler::FunctionId id = ids_.of_lua_function(state_, kObject);
      if (id != profiler::FunctionId::None) function = &profiler_.definition(id);
    }
    const bool is_light = is_c && count == 0 && host.version > 501;
    end_object(
        ObjectKind::Function, id_at(kObject),
        is_light ? 0 : sizes_.function + (count * (is_c ? sizes_.c_upvalue : sizes_.upvalue)), 0,
        function, function != nullptr ? static_cast<int>(function->line) : 0);
  }

  void write_userdata() {
    refer_to_metatable();
    refer_to_environment();
    // Before 5.4 there is always exactly one.
    for (int number = 1; host.version > 501 && (number == 1 || host.version >= 504); ++number) {
      const bool is_missing =
          host.getuservalue(state_, kObject, number) == LUA_TNONE && host.version >= 504;
      refer(EdgeKind::UserValue, number);
      if (is_missing) break;
    }
    end_object(ObjectKind::Userdata, id_at(kObject), sizes_.userdata + lua_rawlen(state_, kObject),
               sizes_.userdata);
  }

  void write_thread() {
    lua_State* const thread = lua_tothread(state_, kObject);
    const bool has_room = lua_checkstack(thread, 2) != 0;
    // On the running thread, the first level is the walk's own.
    const int first = thread == state_ ? 1 : 0;
    const int depth = has_room ? std::min(depth_of(thread), kMostLevelsWalked) : 0;
    // Odd, as no object's address is, but for a string's, and far below any.
    const auto frame_id = [this](int level) {
      return (2 * (frames_ + static_cast<std::uint64_t>(level))) + 1;
    };
    for (int level = depth; level-- > first;)
      references_.push_back({EdgeKind::Frame, frame_id(level), 0});
    for (int slot = 1; has_room && depth == 0 && slot <= lua_gettop(thread); ++slot) {
      lua_pushvalue(thread, slot);
      host.xmove(thread, state_, 1);
      refer(EdgeKind::Internal, out_.name("stack"));
    }
    refer_to_environment();
    end_object(ObjectKind::Coroutine, id_at(kObject), sizes_.coroutine, anatomy().thread_offset);
    for (int level = first; level < depth; ++level) write_frame(thread, level, frame_id(level));
    frames_ += static_cast<std::uint64_t>(depth);
  }

  void write_frame(lua_State* thread, int level, std::uint64_t id) {
    lua_Debug frame;
    lua_getstack(thread, level, &frame);
    lua_getinfo(thread, "Slf", &frame);
    host.xmove(thread, state_, 1);
    // 5.1 has a level without a function for each tail call.
    const bool is_call = !lua_isnil(state_, -1);
    refer(EdgeKind::Internal, out_.name("function"));
    // Negative numbers are for varargs, which 5.1 doesn't tell of.
    for (const int step : {1, -1}) {
      if (!is_call || (step < 0 && host.version == 501 && !host.is_jit())) break;
      for (int number = step; const char* name = lua_getlocal(thread, &frame, number);
           number += step) {
        host.xmove(thread, state_, 1);
        refer(EdgeKind::Local, out_.name(name[0] == '(' ? "(temporary)" : name));
      }
    }
    const int line = fields_of(frame).current_line;
    end_object(ObjectKind::Frame, id, 0, 0,
               is_call && line >= 0 ? definition_of(thread, frame) : nullptr, line);
  }

  lua_State* const state_;
  lua_State* const main_;
  profiler::Engine& profiler_;
  FunctionIds& ids_;
  HeapWriter out_;
  const ObjectSizes sizes_ = ObjectSizes::of_host();
  profiler::HashSet<std::uint64_t> seen_;
  profiler::HashMap<const profiler::Function*, HeapWriter::Name> labels_;
  lua_Integer waiting_ = 0;
  std::uint64_t frames_ = 0;
  // These are of the object that is being read.
  std::vector<Reference> references_;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> ephemerons_;
  std::vector<std::string_view> strings_;
};

}  // namespace

profiler::HeapSnapshotPointer walk_heap(lua_State* L, lua_State* main, profiler::Engine& profiler,
                                        FunctionIds& ids) {
  auto snapshot = std::make_shared<profiler::HeapSnapshot>();
  const profiler::HeapSnapshot::Emit keep = [&](std::string_view block) {
    snapshot->blocks.emplace_back(block);
  };
  HeapWalk walk(L, main, profiler, ids, keep);
  return call_protected(L, HeapWalk::run, &walk) && walk.is_done ? snapshot : nullptr;
}

}  // namespace perilune::agent
