-- A script that profiles a part of itself, and reads the result.
--
--   perilune examples/query.lua
local profiler = require "perilune.profiler"

local function by_appending(count)
  local text = ""
  for i = 1, count do text = text .. i .. "," end
  return text
end

local function by_joining(count)
  local pieces = {}
  for i = 1, count do pieces[i] = i .. "," end
  return table.concat(pieces)
end

profiler.start { mode = "trace" }
for _ = 1, 10 do
  assert(by_appending(2000) == by_joining(2000))
end
profiler.stop()

local report = profiler.report()
print(("%-16s %8s %10s %12s"):format("function", "calls", "total ms", "allocated"))
for _, f in ipairs(report.functions) do
  print(("%-16s %8d %10.2f %12d"):format(f.name:sub(1, 16), f.calls, f.total_ns / 1e6,
    f.alloc_bytes))
end
print(("\n%d GC pauses, the longest %.3f ms\n"):format(report.gc.count, report.gc.max_ns / 1e6))
io.write(profiler.folded "alloc_bytes")
