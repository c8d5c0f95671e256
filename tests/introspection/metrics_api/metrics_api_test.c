/* Metrics and frames from a host written in C. */
#include <lauxlib.h>
#include <perilune/perilune.h>
#include <string.h>

static int expect(int holds, const char* what) {
  if (!holds) fprintf(stderr, "expected: %s\n", what);
  return holds ? 0 : 1;
}

int main(void) {
  lua_State* L = luaL_newstate();
  perilune_metric(L, "early", 1);
  perilune_frame_mark(L);
  perilune_metric_unit(L, "speed", "tok/s");
  int failures = expect(perilune_last_frame(L)->index == 0, "no frame before the start");
  failures += expect(perilune_start(L, NULL) == NULL, "a start");

  perilune_zone_end(L, perilune_zone_begin(L, "physics"));
  perilune_metric(L, "speed", 1);
  perilune_metric(L, "loss", 0.5);
  perilune_metric(L, "speed", 2);
  perilune_frame_mark(L);
  const perilune_frame* frame = perilune_last_frame(L);
  failures += expect(frame->index == 1 && frame->duration_ns > 0, "one frame");
  failures +=
      expect(frame->zone_count == 1 && strcmp(frame->zones[0].name, "physics") == 0, "a zone");
  failures += expect(
      frame->metric_count == 2 && frame->metrics[0].value == 0.5 && frame->metrics[1].value == 2,
      "the last values, by name");

  perilune_frame_mark(L);
  failures += expect(perilune_last_frame(L)->metric_count == 0, "values to be cleared");
  failures += expect(strstr(perilune_report(L, ".json", NULL), "tok/s") != NULL, "the unit");
  failures += expect(perilune_flush(L) == NULL, "a flush without a recording to succeed");
  lua_close(L);
  return failures;
}
