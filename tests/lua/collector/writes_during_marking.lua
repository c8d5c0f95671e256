-- Every kind of store puts a new object into an old holder, between small steps of the collector.
-- A missed barrier frees the object, which shows in the weak table or in its contents.
local check = require "check"

local function field_holder(t)
  return function(v) t.x = v end, function() return t.x end
end
local function keyed_holder(key, store)
  local t = { 0 }
  return function(v) store(t, key, v) end, function() return t[key] end
end
local function assign(t, key, value) t[key] = value end

local kinds = {
  function() return field_holder({ x = 0 }) end,
  function() return field_holder(setmetatable({}, { __mode = "k" })) end,
  function() return field_holder(setmetatable({}, { __newindex = rawset })) end,
  function() return keyed_holder(1, assign) end,
  function() return keyed_holder("name", assign) end,
  function() return keyed_holder({}, assign) end,
  function() return keyed_holder(1, rawset) end,
  function() return keyed_holder(1, function(t, _, v) table.move({ v }, 1, 1, 1, t) end) end,
  function()
    local t = {}
    return function(v) t[#t + 1] = v end, function() return t[#t] end
  end,
  function()
    local t = {}
    return function(v) table.insert(t, v) end, function() return t[#t] end
  end,
  function()
    local t = {}
    return function(v) t[next(t) or v] = nil; t[v] = true end, function() return (next(t)) end
  end,
  function()
    local t = {}
    return function(v) setmetatable(t, v) end, function() return getmetatable(t) end
  end,
  function()
    local up
    return function(v) up = v end, function() return up end
  end,
  function()
    local up
    local function get() return up end
    return function(v) debug.setupvalue(get, 1, v) end, get
  end,
  function()
    local up
    local function get() return up end
    return function(v) debug.upvaluejoin(get, 1, function() return v end, 1) end, get
  end,
  function()
    local _ENV = {}
    return function(v) global = v end, function() return global end
  end,
  function()
    local co = coroutine.wrap(function(held)
      while true do held = coroutine.yield(held) or held end
    end)
    return co, co
  end,
  -- A constructor, and a variable that closes, with a step in the middle.
  function()
    local t
    return function(v) t = { a = collectgarbage("step"), b = { v } } end,
      function() return t.b[1] end
  end,
  function()
    local get
    return function(v)
      local captured
      get = function() return captured end
      collectgarbage("step")
      captured = { v }
    end, function() return get()[1] end
  end,
}

local ballast = {}
for i = 1, check.size(3000, 10) do ballast[i] = { {} } end

for _, mode in ipairs { "incremental", "generational" } do
  if mode == "incremental" then collectgarbage(mode, 100, 100, 8) else collectgarbage(mode) end
  local holders, witness = {}, setmetatable({}, { __mode = "v" })
  for i = 1, #kinds * check.size(8, 1) do holders[i] = { kinds[i % #kinds + 1]() } end
  for round = 1, check.size(12, 3) do
    for i, holder in ipairs(holders) do
      if round > 1 then
        local value = holder[2]()
        check.values(witness[i], value.text)(value, round - 1 .. ":" .. i)
      end
      local fresh = { text = round .. ":" .. i }
      witness[i] = fresh
      holder[1](fresh)
      fresh = nil
      if i % 4 == 0 then collectgarbage("step") end
    end
  end
end
