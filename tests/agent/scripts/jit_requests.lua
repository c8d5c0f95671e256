-- A sample that falls while LuaJIT changes its hooks, just before a compiled `pairs` loop goes on,
-- must not hang the program. The agent is loaded in a coroutine, which hides the main thread.
local t = coroutine.wrap(function() return require "support" end)()
if not t.is_jit then return end
t.profiler.start { mode = "sample" }

local function nothing() end
local flags = {}
local function visit(value)
  for index = 1, 1000 do flags[index] = value end
  for _, flag in pairs(flags) do
    if flag then
      debug.sethook(nothing, "", 1e6)
      debug.sethook()
    end
  end
end
visit(false)
require("jit.opt").start "maxside=0"
repeat visit(true) until os.clock() > 0.5
assert(t.row "visit".total_ns > 0)
