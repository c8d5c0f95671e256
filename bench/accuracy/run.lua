-- Usage: LUA bench/accuracy/run.lua [REPEATS [SCALE [NAME]]]
--
-- For each workload and mode, prints the worst difference between a phase's share of the profile
-- and its true share, in percentage points. True shares are timed with profiling off. Runs are
-- interleaved, and each difference is the median of those within REPEATS (45) rounds. SCALE (0.25)
-- sets their length: short runs see nearly the same state of the machine.
-- LUA is perilune, or any other that finds the agent: set LUA_CPATH='build/lib/?.so;;'.
-- It needs luasocket, for a wall clock, and a quiet machine. On a busy one, CLOCK=cpu compares
-- shares of CPU time, and leaves out the workloads that wait. MODE picks one mode.
local profiler = require "perilune.profiler"
local by_cpu = os.getenv "CLOCK" == "cpu"
local now = by_cpu and os.clock or require("socket").gettime
local workloads = dofile((arg[0]:gsub("[^/]*$", "workloads.lua", 1)))

local repeats, scale, only = tonumber(arg[1] or 45), tonumber(arg[2] or 0.25), arg[3]
local vm = profiler.report().vm
local modes = ({ Perilune = { "sample", "count", "trace" }, ["LuaJIT 2.1"] = { "sample" } })[vm]
  or { "sample", "count" }
if os.getenv "MODE" then modes = { os.getenv "MODE" } end
local unpack = rawget(_G, "unpack") or table.unpack

-- Returns the time of each phase by the clock.
local function run(workload)
  local times = { 0, 0, 0 }
  collectgarbage()
  for _ = 1, math.ceil(workload.rounds * scale) do
    for i, phase in ipairs(workload) do
      local start = now()
      phase()
      times[i] = times[i] + now() - start
    end
  end
  return times
end

-- Returns the time of each phase by the profile, or without a mode by the clock. Further arguments
-- only move the stack: at about one address in a hundred, a tight loop takes twice as long.
local function measure(workload, mode, ...) -- luacheck: no unused args
  if mode then assert(profiler.start { mode = mode }) end
  local by_clock = run(workload)
  if not mode then return by_clock end
  profiler.stop()
  local times, records = { 0, 0, 0 }, profiler.report().functions
  for i, phase in ipairs(workload) do
    local info = debug.getinfo(phase, "S")
    for _, record in ipairs(records) do
      if record.line == info.linedefined and "@" .. record.source == info.source then
        times[i] = math.max(times[i], by_cpu and record.cpu_total_ns or record.total_ns)
      end
    end
  end
  return times
end

local function share(times, phase)
  return 100 * times[phase] / math.max(times[1] + times[2] + times[3], 1e-9)
end

local function median_of_repeats(figure)
  local each = {}
  for i = 1, repeats do each[i] = figure(i) end
  table.sort(each)
  return each[math.ceil(#each / 2)]
end

local function errors_of(workload)
  local runs = { truth = {}, sample = {}, count = {}, trace = {} }
  for i = 1, repeats do
    runs.truth[i] = measure(workload, nil, unpack({}, 1, i))
    for _, mode in ipairs(modes) do runs[mode][i] = measure(workload, mode, unpack({}, 1, i)) end
  end
  local truth, errors = {}, {}
  for phase = 1, 3 do
    truth[phase] = median_of_repeats(function(i) return share(runs.truth[i], phase) end)
    for column, mode in ipairs(modes) do
      local difference = median_of_repeats(function(i)
        return share(runs[mode][i], phase) - share(runs.truth[i], phase)
      end)
      errors[column] = math.max(errors[column] or 0, math.abs(difference))
    end
  end
  return errors, truth
end

local row = "| %-16s | %-14s |" .. (" %6.1f |"):rep(#modes)
print(row:gsub("%.1f", "s"):format("Workload", "True shares, %", unpack(modes)))
print("|------------------|----------------|" .. ("-------:|"):rep(#modes))
local worst = { 0, 0, 0 }
for _, workload in ipairs(workloads) do
  if workload.name:find(only or "", 1, true) and not (by_cpu and workload.waits) then
    local errors, truth = errors_of(workload)
    for i = 1, #modes do worst[i] = math.max(worst[i], errors[i]) end
    print(row:format(workload.name, ("%.0f / %.0f / %.0f"):format(unpack(truth)),
      unpack(errors)))
    io.flush()
  end
end
print(row:format("Worst", "", unpack(worst)))
