do
  local file <close> = assert(io.tmpfile())
  file:write(("x"):rep(3000), "\n", 1.5, " rest"):seek("set")
  local line, number, rest = file:lines("l", "n", "a")()
  assert(#line == 3000 and number == 1.5 and rest == " rest")
end

local thunk = require("perilune.lazy")(function() return os.date("!%Y", 0), os.date("*t") end)
assert(thunk() == "1970" and thunk() == "1970")
assert(not package.searchpath("absent.module", "?.none;?/init.none"))
assert(package.loadlib("libm.so.6", "*"))

-- A pattern with this many steps is compiled twice.
assert(("a1"):rep(20):find(("%a%d"):rep(20)))
assert(debug.traceback("here"):find("main chunk") and debug.getinfo(1, "SlfL").activelines)
assert(#table.move(table.pack(("x"):rep(40):byte(1, -1)), 1, 40, 1, {}) == 40)
assert(coroutine.wrap(math.max)(table.unpack({ ("x"):rep(300):byte(1, -1) })) == 120)
return "done"
