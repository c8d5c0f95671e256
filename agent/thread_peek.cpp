#include "agent/thread_peek.h"

#include <cstring>
#include <optional>

#include "agent/frames.h"
#include "introspection/shown_source.h"
#include "profiler/core/hash_table.h"
#include "profiler/session/stack_listing.h"
#include "profiler/system/processes/apart.h"

namespace perilune::agent {
namespace {

using profiler::ListedThread;
using profiler::PeekedFrame;
using profiler::PeekedStack;

constexpr int kMostPeekedLevels = 200;
constexpr profiler::Nanoseconds kSearchInPlace = 3'000'000, kSearchApart = 2'000'000'000;
constexpr std::size_t kLongestListing = std::size_t{16} << 20;

// It can be filled without allocating, and without writing to the state.
struct RawFrame {
  profiler::FunctionId id{};
  DebugFields fields{};
  bool is_c = false;
  std::array<char, 128> name{};
  std::array<char, 512> source{};
};

bool read_frame(lua_State* L, lua_Debug& frame, const FunctionIds& ids, RawFrame& raw) {
  lua_getinfo(L, "Slnu", &frame);
  if (frame.what[0] == 't' || frame.source == kOwnChunk) return false;
  raw = {.fields = fields_of(frame), .is_c = frame.what[0] == 'C'};
  if (!raw.is_c) raw.id = ids.known_script(frame);
  const auto copy = [](const char* text, auto& to) {
    if (text != nullptr) std::memcpy(to.data(), text, strnlen(text, to.size() - 1));
  };
  copy(frame.name, raw.name);
  copy(frame.source, raw.source);
  return true;
}

PeekedFrame described(const RawFrame& raw) {
  PeekedFrame frame{raw.id, {.kind = profiler::FunctionKind::Builtin, .name = raw.name.data()}};
  if (raw.is_c) {
    if (frame.function.name.empty()) frame.function.name = "<anonymous>";
    return frame;
  }
  frame.line = static_cast<std::uint32_t>(std::max(raw.fields.current_line, 0));
  frame.function.line = static_cast<std::uint32_t>(std::max(raw.fields.first_line, 0));
  if (frame.function.line == 0) frame.function.name.clear();
  if (frame.function.line > 0)
    frame.function.last_line = static_cast<std::uint32_t>(raw.fields.last_line);
  introspection::describe_script(frame.function, raw.source.data());
  return frame;
}

// The API has no list of coroutines, so this goes through the heap, nearest the roots first.
class ThreadSearch {
 public:
  ThreadSearch(lua_State* main, profiler::Nanoseconds limit)
      : threads{main},
        deadline_(profiler::steady_now() + limit),
        is_hurried_(limit <= kSearchInPlace) {
    seen_.insert(main);
  }

  static int run(lua_State* L) {
    auto& self = *static_cast<ThreadSearch*>(lua_touserdata(L, 1));
    self.search(L);
    for (lua_State* thread : self.threads) {
      if (self.visit && thread != L) (*self.visit)(thread);
    }
    return 0;
  }

  std::vector<lua_State*> threads;
  bool is_complete = false;
  // Called for each other thread, while the search still keeps it alive.
  std::optional<absl::FunctionRef<void(lua_State*)>> visit;

 private:
  static constexpr int kQueue = 2, kObject = 3;

  // Pops the value.
  void add(lua_State* L) {
    const bool is_object = lua_type(L, -1) >= LUA_TTABLE && lua_type(L, -1) <= LUA_TTHREAD;
    if (is_object && remember(lua_topointer(L, -1), lua_tothread(L, -1))) {
      return lua_rawseti(L, kQueue, ++last_);
    }
    lua_pop(L, 1);
  }

  bool remember(const void* object, lua_State* thread) noexcept try {
    if (!seen_.insert(object).second) return false;
    if (thread != nullptr) threads.push_back(thread);
    return true;
  } catch (const std::bad_alloc&) {
    deadline_ = 0;
    return false;
  }

  bool has_time() {
    constexpr unsigned kStepsBetweenLooks = 256;
    if (++steps_ % kStepsBetweenLooks == 0 && profiler::steady_now() > deadline_) deadline_ = 0;
    return deadline_ != 0;
  }

  void add_frames_of(lua_State* L, lua_State* thread) {
    if (lua_checkstack(thread, 1) == 0) return;
    lua_Debug frame;
    for (int level = thread == L ? 1 : 0;
         level < kMostPeekedLevels && lua_getstack(thread, level, &frame) != 0; ++level) {
      for (int number = 0; number == 0 ? lua_getinfo(thread, "f", &frame) != 0
                                       : lua_getlocal(thread, &frame, number) != nullptr;
           ++number) {
        if (thread != L) host.xmove(thread, L, 1);
        add(L);
      }
    }
  }

  // A search that is short of time leaves a large table once it has stopped giving coroutines.
  void add_entries(lua_State* L) {
    constexpr int kFruitlessEntries = 1000;
    int left = kFruitlessEntries;
    for (lua_pushnil(L); left > 0 && has_time() && lua_next(L, kObject) != 0;) {
      const std::size_t found = threads.size();
      add(L);
      lua_pushvalue(L, -1);
      add(L);
      left = threads.size() > found || !is_hurried_ ? kFruitlessEntries : left - 1;
      has_skipped_ |= left == 0;
    }
  }

  void add_contents(lua_State* L) {
    switch (lua_type(L, kObject)) {
      case LUA_TTABLE: add_entries(L); break;
      case LUA_TFUNCTION:
        for (int number = 1; lua_getupvalue(L, kObject, number) != nullptr; ++number) add(L);
        break;
      case LUA_TUSERDATA:
        host.getuservalue(L, kObject, 1);
        add(L);
        break;
      default: add_frames_of(L, lua_tothread(L, kObject));
    }
  }

  void search(lua_State* L) {
    lua_newtable(L);
    if (L != threads.front() && remember(L, L)) add_frames_of(L, L);
    add_frames_of(L, threads.front());
    lua_pushvalue(L, LUA_REGISTRYINDEX);
    add(L);
    lua_pushglobaltable(L);
    add(L);
    for (int next = 1; next <= last_ && has_time(); ++next) {
      lua_settop(L, kQueue);
      lua_rawgeti(L, kQueue, next);
      add_contents(L);
    }
    is_complete = deadline_ != 0 && !has_skipped_;
  }

  profiler::HashSet<const void*> seen_;
  profiler::Nanoseconds deadline_;
  bool is_hurried_;
  bool has_skipped_ = false;
  int last_ = 0;
  unsigned steps_ = 0;
};

// Without `running`, it is taken to be the last of those that are active.
std::string describe_found(lua_State* L, lua_State* running, lua_State* main,
                           const FunctionIds& ids, profiler::Nanoseconds limit) {
  ThreadSearch search(main, limit);
  call_protected(L, ThreadSearch::run, &search);
  for (lua_State* thread : search.threads) {
    if (running == nullptr && is_active(thread) && thread != main &&
        coroutine_of_top_call(thread) == nullptr) {
      running = thread;
    }
  }
  std::vector<ListedThread> listed;
  for (lua_State* thread : search.threads) {
    const bool is_suspended = lua_status(thread) == LUA_YIELD;
    if (thread != main && !is_suspended && !is_active(thread)) continue;
    ListedThread& each = listed.emplace_back(ListedThread{.is_main = thread == main});
    if (!is_suspended) {
      each.status = thread == (running != nullptr ? running : main)
                        ? ListedThread::Status::Running
                        : ListedThread::Status::Resuming;
    }
    lua_Debug frame;
    RawFrame raw{};
    for (int level = 0; level < kMostPeekedLevels && lua_getstack(thread, level, &frame) != 0;
         ++level) {
      if (read_frame(thread, frame, ids, raw)) each.stack.push_back(described(raw));
    }
  }
  return profiler::list_stacks(listed) +
         (search.is_complete ? ""
                             : "  The heap is large, and some coroutines may have been missed.\n");
}

}  // namespace

PeekedStack peek_active_threads(lua_State* main,
                                absl::FunctionRef<std::span<lua_State* const>()> threads,
                                const FunctionIds& ids) {
  const auto read = [&](std::span<char> buffer) {
    std::size_t used = 0;
    const auto add = [&](lua_State* L) {
      lua_Debug frame;
      RawFrame raw;
      for (int level = 0; used < buffer.size() && lua_getstack(L, level, &frame) != 0; ++level) {
        if (!read_frame(L, frame, ids, raw)) continue;
        std::memcpy(&buffer[used], &raw, sizeof raw);
        used += sizeof raw;
      }
    };
    const std::span<lua_State* const> others = threads();
    for (auto other = others.rbegin(); other != others.rend(); ++other) {
      if (*other != main && is_active(*other)) add(*other);
    }
    add(main);
    return used;
  };
  const std::string bytes =
      profiler::run_apart(profiler::Memory::Shared, kMostPeekedLevels * sizeof(RawFrame), read);
  PeekedStack stack;
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(RawFrame)) {
    RawFrame raw;
    std::memcpy(&raw, &bytes[at], sizeof raw);
    // The C function with which a command runs its script is in no sampled stack either.
    const bool is_hosts = at > 0 && at + sizeof raw == bytes.size() && raw.is_c;
    if (!is_hosts) stack.push_back(described(raw));
  }
  return stack;
}

bool find_threads(lua_State* L, lua_State* main, absl::FunctionRef<void(lua_State*)> visit) noexcept
    try {
  ThreadSearch search(main, kSearchInPlace);
  search.visit.emplace(visit);
  call_protected(L, ThreadSearch::run, &search);
  return search.is_complete;
} catch (const std::bad_alloc&) {
  return false;
}

std::string describe_threads(lua_State* L, lua_State* main, const FunctionIds& ids) {
  return describe_found(L, L, main, ids, kSearchInPlace);
}

std::string describe_threads_from_outside(lua_State* main, const FunctionIds& ids) {
  return profiler::run_apart(profiler::Memory::Copied, kLongestListing,
                             [&](std::span<char> buffer) {
                               // No code of the program's may run in the copy.
                               lua_sethook(main, nullptr, 0, 0);
                               lua_gc(main, LUA_GCSTOP, 0);
                               return describe_found(main, nullptr, main, ids, kSearchApart)
                                   .copy(buffer.data(), buffer.size());
                             });
}

}  // namespace perilune::agent
