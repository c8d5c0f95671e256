local check = require "check"

local function lines_of(source)
  local chunk, lines = assert(load(source, "=traced")), {}
  debug.sethook(function(_, line)
    if debug.getinfo(2, "S").source == "=traced" then lines[#lines + 1] = line end
  end, "l")
  chunk()
  debug.sethook()
  return table.concat(lines, " ")
end

check.equal(lines_of("local a = 1\nlocal b = a\n\nreturn b"), "1 2 4")
check.equal(lines_of("local a = math.pi\nif a < 1 then\na = 1\nelse\na = 2\nend"), "1 2 5 6")
check.equal(lines_of("for i = 1, 2 do\nlocal a = i\nend"), "1 2 1 2 1 3")
check.equal(lines_of("for i = 1, 3 do local a = i end"), "1 1 1")
check.equal(lines_of("for _ in pairs { 1, 2 } do\nlocal a\nend"), "1 2 1 2 1 3")
check.equal(lines_of("for _ in pairs {\n1\n} do\nlocal a\nend"), "1 3 1 3 4 1 5")
check.equal(lines_of("local f\nfunction f()\nend"), "1 3 2 3")
check.equal(lines_of("local n = 0\nwhile n < 2 do\nn = n + 1\nend"), "1 2 3 2 3 2 4")
check.equal(lines_of("local n = 0\nrepeat\nn = n + 1\nuntil n == 2"), "1 3 4 3 4")
check.equal(lines_of("local function f()\nreturn 1\nend\nf() f()\nreturn"), "3 4 2 2 5")

-- A value that spans lines is seen again where it is used. Coverage tools count these events.
check.equal(lines_of("local s = 'a'\ns = s ..\ntostring(1)\nreturn"), "1 2 3 2 3 4")
check.equal(lines_of("local s = 'a'\ns = s ..\ns\nreturn"), "1 2 3 2 3 4")
check.equal(lines_of("local n = 1\ntostring(n < n\n)\nreturn"), "1 2 3 2 4")
check.equal(lines_of("local n = 1\ntostring(n and math.pi\n)\nreturn"), "1 2 4")
check.equal(lines_of("return math.max(1,\n2\n)"), "1 3 1")

-- Instructions that may be fused still report their own lines.
check.equal(lines_of("local t = { a = { b = 1 } }\nlocal x = t.a\nlocal y = x.b\nif y then\n" ..
  "x = y\nend\nreturn x"), "1 2 3 4 5 7")
