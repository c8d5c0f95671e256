-- Usage: count_calls.lua SCRIPT ARGUMENT...
--
-- Runs a script, and prints how often each of luacheck's functions was called: by Perilune's
-- profiler if there is one, and otherwise by a debug hook.
local has_profiler, profiler = pcall(require, "perilune.profiler")
local counts = {}
local function key_of(source, line) return (source:match("luacheck/.*") or "") .. ":" .. line end
local function add(source, line, calls)
  local key = key_of(source, line)
  if key:find("^luacheck") then counts[key] = (counts[key] or 0) + calls end
end

-- Tables are visited in one order on both VMs, wherever their keys have one.
local next_in_any_order = next
function pairs(t) -- luacheck: ignore 121
  local keys, sortable, i = {}, true, 0
  for key in next_in_any_order, t do
    keys[#keys + 1] = key
    sortable = sortable and type(key) == type(keys[1]) and type(key) ~= "table"
  end
  if not sortable then return next_in_any_order, t end
  table.sort(keys)
  return function()
    repeat i = i + 1 until keys[i] == nil or rawget(t, keys[i]) ~= nil
    if keys[i] ~= nil then return keys[i], rawget(t, keys[i]) end
  end
end

-- How often a sort compares depends on its algorithm, and on the order of tables keyed by tables.
local sort, comparisons = table.sort, {}
function table.sort(list, less) -- luacheck: ignore 122
  if less then comparisons[less] = true end
  return sort(list, less)
end

arg = { [0] = ..., select(2, ...) } -- luacheck: ignore 121
local script = assert(loadfile(arg[0], "t", setmetatable({ print = type }, { __index = _G })))
if has_profiler then
  profiler.start { mode = os.getenv("MODE") }
  script()
  for _, record in ipairs(profiler.report().functions) do
    if record.line and record.calls > 0 then add(record.source, record.line, record.calls) end
  end
else
  local calls = {}
  debug.sethook(function()
    local called = debug.getinfo(2, "f").func
    calls[called] = (calls[called] or 0) + 1
  end, "c")
  script()
  debug.sethook()
  for called, count in next, calls do
    local info = debug.getinfo(called, "S")
    add(info.source, info.linedefined, count)
  end
end

for less in next, comparisons do
  local info = debug.getinfo(less, "S")
  counts[key_of(info.source, info.linedefined)] = nil
end
for key, count in pairs(counts) do print(key, count) end
