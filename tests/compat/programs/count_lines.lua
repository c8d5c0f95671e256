-- Usage: count_lines.lua PATTERN SCRIPT ARGUMENT...
--
-- Runs a script under a line hook and with `line_counts` at once, and fails unless the two agree
-- on every line of the sources that match.
local profiler = require "perilune.profiler"
local pattern, hooked = ..., {}

local function count_line(_, line)
  local source = debug.getinfo(2, "S").source
  if not source:find(pattern) then return end
  local key = source:sub(2) .. ":" .. line
  hooked[key] = (hooked[key] or 0) + 1
end

-- A hook belongs to one coroutine.
for _, name in ipairs { "create", "wrap" } do
  local make = coroutine[name]
  coroutine[name] = function(body) -- luacheck: ignore 122
    return make(function(...)
      debug.sethook(count_line, "l")
      return body(...)
    end)
  end
end

arg = { [0] = arg[2], select(3, ...) } -- luacheck: ignore 121
io.output "/dev/null"
profiler.start { mode = "metrics", line_counts = true }
debug.sethook(count_line, "l")
assert(loadfile(arg[0], "t", setmetatable({ print = type }, { __index = _G })))()
debug.sethook()
profiler.stop()

local compared, faults = 0, {}
for _, row in ipairs(profiler.report().lines) do
  local key = row.source .. ":" .. row.line
  if row.source:find(pattern) and row.hits ~= (hooked[key] or 0) then
    faults[#faults + 1] = ("%s has %d hits, not %d"):format(key, row.hits, hooked[key] or 0)
  end
  compared, hooked[key] = compared + (hooked[key] and 1 or 0), nil
end
assert(#faults == 0, table.concat(faults, "\n"))
assert(next(hooked) == nil, next(hooked))
assert(compared > 1000, compared)
