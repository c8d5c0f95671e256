-- Usage: LUA bench/accuracy/run.lua [REPEATS [SCALE [NAME]]]
--
-- For each workload and mode, prints the worst difference between a phase's share of the profile
-- and its true share, in percentage points. True shares are timed with profiling off. Runs are
-- interleaved, and each share is the median of REPEATS (45). SCALE (0.25) sets their length:
-- short runs see nearly the same state of the machine.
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

-- Returns the time of each phase by the profile.
local function profile(workload, mode)
  assert(profiler.start { mode = mode })
  run(workload)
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

local function median_shares(runs)
  local shares = {}
  for phase = 1, 3 do
    local each = {}
    for i, t in ipairs(runs) do each[i] = 100 * t[phase] / math.max(t[1] + t[2] + t[3], 1e-9) end
    table.sort(each)
    shares[phase] = each[math.ceil(#each / 2)]
  end
  return shares
end

local function errors_of(workload)
  local runs = { truth = {}, sample = {}, count = {}, trace = {} }
  for i = 1, repeats do
    runs.truth[i] = run(workload)
    for _, mode in ipairs(modes) do runs[mode][i] = profile(workload, mode) end
  end
  local truth, errors = median_shares(runs.truth), {}
  for i, mode in ipairs(modes) do
    errors[i] = 0
    for phase, share in ipairs(median_shares(runs[mode])) do
      errors[i] = math.max(errors[i], math.abs(share - truth[phase]))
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
