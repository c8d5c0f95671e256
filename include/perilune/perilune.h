/* Drives Perilune's profiler from a C or C++ host. The rest of the library is Lua 5.4's C API.
 *
 * Each state has a profiler of its own. Call these as you would Lua's functions: with any thread
 * of the state, from the one system thread that is using it. None raises a Lua error or changes
 * the Lua stack, and all are safe with profiling off.
 *
 * Text that they return belongs to the state, and lasts until the next call that returns text. */
#ifndef PERILUNE_PERILUNE_H
#define PERILUNE_PERILUNE_H

#include <stddef.h>
#include <stdint.h>

#define PERILUNE_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

struct lua_State;

/* Begins a fresh profile. `flags` are as in PERILUNE_OPTIONS, such as
 * "--profile=trace --profile-out=run.html", or NULL for the defaults.
 * Returns NULL, or the reason for failing. */
PERILUNE_API const char* perilune_start(struct lua_State* L, const char* flags);

/* Ends the profile and writes its outputs. Its data stays readable until the next start. One that
 * PERILUNE_OPTIONS started goes on. Returns NULL, or the reason for failing. */
PERILUNE_API const char* perilune_stop(struct lua_State* L);

PERILUNE_API void perilune_pause(struct lua_State* L);
PERILUNE_API void perilune_resume(struct lua_State* L);
/* Drops the data, and keeps running. */
PERILUNE_API void perilune_reset(struct lua_State* L);
PERILUNE_API int perilune_running(struct lua_State* L);

/* Writes the profile so far, in the format of the file's extension.
 * Returns NULL, or the reason for failing. */
PERILUNE_API const char* perilune_dump(struct lua_State* L, const char* path);

/* Collects all garbage, and writes a snapshot of the heap to a .plcap, .heapsnapshot, .html, .txt
 * or .json file. It needs no profile. Returns NULL, or the reason for failing. */
PERILUNE_API const char* perilune_heap_snapshot(struct lua_State* L, const char* path);

/* The profile so far, as a file with this extension would hold it: ".json", ".txt", ".folded".
 * Stores its length if `size` is not NULL. Returns NULL for an unknown extension. */
PERILUNE_API const char* perilune_report(struct lua_State* L, const char* extension, size_t* size);

/* A zone is a frame with the name given. Ending one also ends those begun inside it. */
typedef uint64_t perilune_zone;
PERILUNE_API perilune_zone perilune_zone_begin(struct lua_State* L, const char* name);
PERILUNE_API void perilune_zone_end(struct lua_State* L, perilune_zone zone);
/* Describes this run of the innermost open zone, as in "GET /cart/17". The text is copied. */
PERILUNE_API void perilune_zone_text(struct lua_State* L, const char* text);

/* Sets a value of the open frame; the last one wins. Unlike the rest, any system thread may call
 * this, from when the state's first profile has started until the state is closed. */
PERILUNE_API void perilune_metric(struct lua_State* L, const char* name, double value);
/* A unit lasts as long as the state. */
PERILUNE_API void perilune_metric_unit(struct lua_State* L, const char* name, const char* unit);
/* Ends a frame, clears its values, and begins the next. */
PERILUNE_API void perilune_frame_mark(struct lua_State* L);

typedef struct perilune_value {
  const char* name;
  double value;
} perilune_value;

typedef struct perilune_frame {
  uint64_t index; /* From 1; 0 until a frame has ended. */
  int64_t duration_ns;
  int64_t gc_ns;
  uint64_t alloc_bytes;
  const perilune_value* zones; /* In nanoseconds. Both lists are ordered by name. */
  size_t zone_count;
  const perilune_value* metrics;
  size_t metric_count;
} perilune_frame;

/* The frame that ended last, for an overlay. It lasts until the next call. NULL if out of memory.
 */
PERILUNE_API const perilune_frame* perilune_last_frame(struct lua_State* L);

/* Waits until the recording, if there is one, is on disk. Returns NULL, or the reason for failing.
 */
PERILUNE_API const char* perilune_flush(struct lua_State* L);

/* The `perilune.profiler` and `perilune.capture` modules, for hosts that don't call
 * luaL_openlibs. */
PERILUNE_API int luaopen_perilune_profiler(struct lua_State* L);
PERILUNE_API int luaopen_perilune_capture(struct lua_State* L);

#ifdef __cplusplus
}

namespace perilune {

/* A zone for a C++ scope. Lua errors run no destructors, so don't let one pass through it. */
class ScopedZone {
 public:
  ScopedZone(lua_State* L, const char* name) : state_(L), zone_(perilune_zone_begin(L, name)) {}
  ScopedZone(const ScopedZone&) = delete;
  ScopedZone& operator=(const ScopedZone&) = delete;
  ~ScopedZone() { perilune_zone_end(state_, zone_); }

 private:
  lua_State* state_;
  perilune_zone zone_;
};

}  // namespace perilune
#endif

#endif
