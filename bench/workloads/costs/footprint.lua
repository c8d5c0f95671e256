-- Usage: INTERPRETER footprint.lua fresh|cap|tables|strings
--
-- Prints KiB: of a fresh state with its libraries; of the least cap under which a small job runs;
-- or resident for each of 200 states that have made short-lived tables, or strings.
local states = require "bench_states"

local TABLES = "for i = 1, 20000 do local t = { i } end"
local JOB = [[
  local counts = {}
  for i = 1, 5000 do
    local line = ("item%d = %d, %d"):format(i % 20, i, i * 7)
    local name, first = line:match("^(%w+) = (%d+)")
    counts[name] = { total = first + (counts[name] and counts[name].total or 0) }
    assert(line:find("%s" .. i .. ","))
    assert(line:gsub("%d", "") == "item = , ")
  end]]

local function resident_kib()
  local status <close> = assert(io.open("/proc/self/status"))
  return tonumber(status:read("a"):match("VmRSS:%s*(%d+)"))
end

local function resident_each(source)
  local before = resident_kib()
  for _ = 1, 200 do assert(states.run_and_keep(source)) end
  return (resident_kib() - before) / 200
end

local measures = {}
function measures.fresh() return states.run_capped(math.maxinteger, "") / 1024 end
function measures.tables() return resident_each(TABLES) end
function measures.strings() return resident_each(JOB) end

-- A job may run under one cap and fail under a greater, so this comes down from above.
function measures.cap()
  local kib = 2048
  while states.run_capped((kib - 1 - kib // 128 * 16) * 1024, JOB) do
    kib = kib - 1 - kib // 128 * 16
  end
  return kib
end

print(measures[arg[1]]())
