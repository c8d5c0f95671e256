local check = require "check"

local shared, other = 1, 2
local function sample(first, second, ...)
  return shared, first, second, ...
end
local function peer() return other end

local info = debug.getinfo(sample, "SufL")
check.values(info.what, info.linedefined, info.lastlinedefined, info.func)("Lua", 4, 6, sample)
check.values(info.nups, info.nparams, info.isvararg, info.activelines[5])(1, 2, true, true)
check.values(info.currentline, debug.getinfo(print).short_src, debug.getinfo(100))(nil, "[C]", nil)
check.fails("invalid option", debug.getinfo, 1, "X")
check.values(debug.getlocal(sample, 2), debug.getlocal(sample, 3))("second", nil)
check.fails("level out of range", debug.getlocal, 100, 1)

local thread = coroutine.create(function(kept)
  coroutine.yield()
  return kept
end)
coroutine.resume(thread, "old")
check.values(debug.getlocal(thread, 1, 1))("kept", "old")
check.values(debug.setlocal(thread, 1, 1, "new"), debug.setlocal(thread, 1, 50, 0))("kept", nil)
check.equal(debug.getinfo(thread, 0, "f").func, coroutine.yield)
assert(debug.traceback(thread, "why"):find(
  "^why\nstack traceback:\n\t%[C%]: in function 'coroutine.yield'"))
debug.sethook(thread, peer, "lrc", 5)
check.values(debug.gethook(thread))(peer, "crl", 5)
check.values(debug.gethook())(nil)
check.values(coroutine.resume(thread))(true, "new")

check.values(debug.setupvalue(sample, 1, 10), debug.getupvalue(sample, 1))("shared", "shared", 10)
check.values(debug.getupvalue(sample, 2))()
debug.upvaluejoin(sample, 1, peer, 1)
check.values(sample(), debug.upvalueid(sample, 1))(2, debug.upvalueid(peer, 1))
check.fails("invalid upvalue index", debug.upvaluejoin, sample, 2, peer, 1)

check.values(debug.getuservalue(io.stdout, 5), debug.setuservalue(io.stdout, 1, 5))(nil, nil)
check.equal(debug.getregistry()._LOADED, package.loaded)
check.equal(debug.traceback(info), info)

local function deep(levels) return levels == 0 and debug.traceback() or deep(levels - 1) .. "" end
local trace = coroutine.wrap(deep)(99)
check.values(select(2, trace:gsub("\n", "")), trace:match("%(skipping (%d+) levels%)"))(22, "78")
