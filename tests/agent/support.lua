-- What the agent's test scripts share. It runs on every Lua from 5.1 on, Perilune's included.
local profiler = require "perilune.profiler"
local support = { profiler = profiler, vm = profiler.report().vm }
support.is_jit = support.vm == "LuaJIT 2.1"
support.is_agent = support.vm ~= "Perilune"
support.version = tonumber(_VERSION:match "%d%.%d")
support.load = rawget(_G, "loadstring") or load

function support.equal(actual, expected)
  if actual ~= expected then
    error(("expected %s, got %s"):format(tostring(expected), tostring(actual)), 2)
  end
end

function support.contains(text, part)
  if not tostring(text):find(part, 1, true) then
    error(("expected %q in:\n%s"):format(part, tostring(text)), 2)
  end
end

function support.fails(part, action, ...)
  local ok, message = pcall(action, ...)
  if ok then error("expected an error with " .. part, 2) end
  support.contains(message, part)
end

function support.row(name)
  for _, row in ipairs(profiler.report().functions) do
    if row.name == name then return row end
  end
end

-- Folded stacks, without sources and weights.
function support.stacks(weight)
  local text = profiler.folded(weight):gsub(" %([^;\n]*:%d+%)", ""):gsub(" %d+\n", "\n")
  return "\n" .. text
end

function support.spin(steps)
  local x = 0
  for i = 1, steps or 200000 do x = x * 0.5 + i % 7 end
  return x
end

-- Repeats `work` until a stack with `part` has been sampled, and gives the stacks. A later report
-- may lack that one, if all it had was the time since the last sample.
function support.until_sampled(part, work)
  for _ = 1, 2000 do
    work()
    local stacks = support.stacks()
    if stacks:find(part, 1, true) then return stacks end
  end
  error(("%q was never sampled:%s"):format(part, support.stacks()), 2)
end

return support
