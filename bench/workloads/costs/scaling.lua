-- Usage: scaling.lua DIMENSION SCALE MODE
-- Makes calls with one dimension of the program multiplied by SCALE. Prints the CPU nanoseconds of
-- a call, and those that building the reports takes for each node of the tree.
local profiler = require "perilune.profiler"
local dimension, scale, mode = arg[1], tonumber(arg[2]), arg[3]
local calls = 2000000

local function leaf() end

-- Each prepares a function that makes about `calls` calls.
local dimensions = {}

function dimensions.length()
  calls = calls * scale
  return function() for _ = 1, calls do leaf() end end
end

function dimensions.depth()
  local depth = 90 * scale
  local function descend(n) if n > 1 then descend(n - 1) end end
  return function() for _ = 1, calls // depth do descend(depth) end end
end

function dimensions.functions()
  local functions = {}
  for i = 1, 200 * scale do functions[i] = load("", "=function " .. i) end
  return function() for i = 1, calls do functions[i % #functions + 1]() end end
end

function dimensions.coroutines()
  local tasks = {}
  for i = 1, 100 * scale do
    tasks[i] = coroutine.wrap(function() while true do leaf(coroutine.yield()) end end)
  end
  return function() for i = 1, calls // 3 do tasks[i % #tasks + 1]() end end
end

local function count_nodes(node)
  local count = 1
  for _, child in ipairs(node.children or {}) do count = count + count_nodes(child) end
  return count
end

local run = dimensions[dimension]()
if mode ~= "off" then assert(profiler.start { mode = mode }) end
local start = os.clock()
run()
local running = os.clock() - start
profiler.stop()

start = os.clock()
profiler.report()
local tree = profiler.flame_tree()
local reporting = os.clock() - start
print(running / calls * 1e9, reporting / count_nodes(tree) * 1e9)
