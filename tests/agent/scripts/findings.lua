-- Each kind of finding appears where its fault is planted, and not once that is repaired.
local t = require "support"
local profiler = t.profiler

local function for_a_while(work, seconds)
  local deadline = os.clock() + (seconds or 0.2)
  repeat work() until os.clock() > deadline
end

local function finding_in(kind, program)
  collectgarbage()
  collectgarbage()
  profiler.start { mode = t.is_jit and "sample" or "count" }
  program()
  profiler.stop()
  for _, finding in ipairs(profiler.report().findings) do
    if finding.kind == kind then return finding end
  end
end

local lines = {}
for line in io.lines(arg[0]) do lines[#lines + 1] = line end

-- The line to fix ends with the finding's kind.
local function check(kind, faulty, ...)
  -- On a busy machine, waiting for the processor can hide a fault's share of one run.
  local finding
  for _ = 1, 5 do finding = finding or finding_in(kind, faulty) end
  assert(finding, kind .. " was not found")
  -- LuaJIT gives a compiled loop's first line, and the line that follows a C function's call.
  -- Later releases of Lua 5.4 give the line that runs after a table has grown.
  local slack = (t.is_jit or t.is_agent and t.version == 5.4 and kind == "heap_growth") and 1 or 0
  t.contains(table.concat(lines, "\n", finding.line - slack, finding.line + slack), "-- " .. kind)
  t.contains(finding.message, "line " .. finding.line)
  assert(finding.share >= 0.05 and finding.share <= 1)
  for _, repaired in ipairs { ... } do
    finding = finding_in(kind, repaired)
    assert(not finding, finding and finding.message)
  end
end

local function repeated(work) return function() for_a_while(work) end end

check("quadratic_concat", repeated(function()
  local text = ""
  for i = 1, 5000 do
    text = text .. "line number " .. i -- quadratic_concat
  end
  return text
end), repeated(function()
  local pieces = {}
  for i = 1, 5000 do pieces[i] = "line number " .. i end
  return table.concat(pieces)
end), repeated(function()
  local long, copies = ("x"):rep(20000), {}
  for i = 1, 500 do copies[i] = long .. i end
  return copies
end))

check("quadratic_concat", repeated(function()
  local text = ""
  for i = 1, 5000 do
    text = string.format("%s line number %d", text, i) -- quadratic_concat
  end
  return text
end), repeated(function()
  local long, copy = ("x"):rep(20000), nil
  for i = 1, 500 do copy = string.format("%s line number %d", long, i) end
  return copy
end))

check("quadratic_concat", repeated(function()
  local text = ""
  for i = 1, 5000 do
    local longer = text .. "line number " .. i -- quadratic_concat
    text = longer
  end
  return text
end))

-- LuaJIT's compiler leaves no calls to count, and it has no ticks to spare for these.
if not t.is_jit then
  check("list_shifting", repeated(function()
    local queue = {}
    for i = 1, 8000 do queue[i] = i end
    while #queue > 0 do
      table.remove(queue, 1) -- list_shifting
    end
  end), repeated(function()
    local stack = {}
    for i = 1, 8000 do stack[i] = i end
    while #stack > 0 do table.remove(stack) end
  end))

  local formula = "local x = ... " .. ("x = x * 2 % 7 + 1 "):rep(20) .. "return x"
  local compiled, serial = t.load(formula), 0
  check("repeated_compile", repeated(function()
    for i = 1, 100 do
      t.load(formula)(i) -- repeated_compile
    end
  end), repeated(function()
    for i = 1, 100 do compiled(i) end
  end), repeated(function()
    -- Each is new, though all have one name and none is called.
    for _ = 1, 100 do
      serial = serial + 1
      t.load(formula .. " + " .. serial, "=formula")
    end
  end))

  local function parse(text)
    if not tonumber(text) then
      error("not a number: " .. text) -- error_flow
    end
  end
  check("error_flow", repeated(function()
    for _ = 1, 1000 do pcall(parse, "word") end
  end), repeated(function()
    for _ = 1, 1000 do pcall(parse, "12") end
  end))
end

local function grow(keeps)
  return function()
    local kept = {} -- luacheck: ignore 241
    for round = 1, 40 do
      for i = 1, 8000 do
        kept[keeps and #kept + 1 or i] = { round, i, i, i, i, i } -- heap_growth
      end
      for_a_while(function() t.spin(2000) end, 0.005)
    end
  end
end
check("heap_growth", grow(true), grow(false))

check("mostly_waiting", function()
  t.spin(1000)
  os.execute "sleep 0.3" -- mostly_waiting
end, function()
  for_a_while(function() t.spin(2000) end)
end)

-- The rest need the types of objects, and the times of pauses and tasks, which only our VM knows.
if t.is_agent then return end

local function loop(seconds_between_yields)
  local function work()
    for_a_while(function() t.spin(2000) end, seconds_between_yields)
  end
  return function()
    local heavy = coroutine.wrap(function()
      for _ = 1, 0.2 / seconds_between_yields do work() coroutine.yield(true) end
    end)
    local light = coroutine.wrap(function() while true do coroutine.yield() end end)
    repeat for _ = 1, 20 do light() end until not heavy()
  end
end
t.contains(assert(finding_in("long_run", loop(0.2))).message, "without yielding")
-- A busy machine can really hold up one short run for that long, but not in every try.
local is_always_found = true
for _ = 1, 5 do is_always_found = is_always_found and finding_in("long_run", loop(0.001)) end
t.equal(is_always_found, nil)

local function apply(action, value) return action(value) end
local function double(value) return value * 2 end
check("closure_churn", repeated(function()
  for i = 1, 10000 do
    apply(function(value) return value * i end, i) -- closure_churn
  end
end), repeated(function()
  for i = 1, 10000 do apply(double, i) end
end))

t.point = { x = 0, y = 0 }
check("gc_pressure", repeated(function()
  for i = 1, 10000 do
    t.last = { { i }, { i }, tostring(i) } -- gc_pressure
  end
end), repeated(function()
  for i = 1, 10000 do t.point.x, t.point.y = i, i end
end))

local kept = {}
for i = 1, 3000000 do kept[i] = { kept[math.floor(i / 2)], kept[math.floor(i / 3)] } end
check("long_pause", function()
  for _ = 1, 3 do
    collectgarbage() -- long_pause
  end
end, function()
  collectgarbage "incremental"
  for_a_while(function() collectgarbage("step", 0) end)
end)
