local check = require "check"

local function file_with(text)
  assert(assert(io.open("chunk.lua", "wb")):write(text)):close()
  return "chunk.lua"
end

check.equal(load("return x", "name", "t", { x = 1 })(), 1)
check.fails("upvalue '_ENV'", load("return x", "name", "t", nil))
check.values(load("return 1", "name", "b"))(nil, "attempt to load a text chunk (mode is 'b')")
check.equal(load(("return 1 + 2"):gmatch("."))(), 3)
assert(select(2, load(function() return {} end)):find("reader function must return a string"))

local where = "return debug.getinfo(1, 'l').currentline"
check.equal(dofile(file_with("\xEF\xBB\xBF" .. where)), 1)
check.equal(dofile(file_with("#!/bin/lua\r\n\r\n" .. where)), 3)
check.equal(dofile(file_with("\xEF\xBB\xBF#" .. ("x"):rep(20000) .. "\n" .. where)), 2)
for length = 8188, 8193 do
  check.equal(dofile(file_with(("#"):rep(length) .. "\n" .. string.dump(load("return 7")))), 7)
end
check.values(dofile(file_with("# no newline")))()
check.equal(loadfile(file_with("return x"), "t", { x = 2 })(), 2)

check.values(loadfile("absent.lua"))(nil, "cannot open absent.lua: No such file or directory")
check.values(loadfile("."))(nil, "cannot read .: Is a directory")
check.fails("chunk.lua:1: unexpected symbol", dofile, file_with("\xEF\xBB"))

local resume = coroutine.wrap(dofile)
check.equal(resume(file_with("return coroutine.yield(1), 3")), 1)
check.values(resume(2))(2, 3)
