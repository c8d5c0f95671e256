local check = require "check"

local function holding(text)
  local file = assert(io.tmpfile())
  check.equal(file:write(text), file)
  check.equal(file:seek("set"), 0)
  return file
end

check.values(holding("a\n\nb\0c\r\nd"):read("l", "*l", "L", "l", "l", "a"))(
  "a", "", "b\0c\r\n", "d", nil)
check.values(holding("abc"):read(0, 2, 5, "a", 0))("", "ab", "c", "", nil)
check.values(holding(" 12 -0x1p4\n.5e1 1e+"):read("n", "n", "n", "n"))(12, -16.0, 5.0, nil)
check.values(holding("0x1Fz"):read("n", "a"))(31, "z")
check.values(holding(("1"):rep(201)):read("n"))(nil)
for _, length in ipairs { 510, 511, 512, 4095, 4096, 20000 } do
  local line = ("x"):rep(length)
  check.values(holding(line .. "\n" .. line .. "\n" .. line):read("l", "L", "a"))(
    line, line .. "\n", line)
end
check.fails("invalid format", io.stdin.read, holding(""), "x")

local file = assert(io.open("data", "w+b"))
file:write(1, " ", 2.5, " ", math.mininteger, "\nsecond\n")
check.values(file:seek("end", -3), file:read("a"))(31, "nd\n")
check.values(file:setvbuf("no"), file:flush())(true, true)
check.values(io.type(file), file:close(), io.type(file))("file", true, "closed file")
check.values(io.type(1))(nil)
check.equal(tostring(file), "file (closed)")
check.fails("attempt to use a closed file", file.read, file)

local next_line, _, _, opened = io.lines("data", 1, "l")
check.values(next_line())("1", " 2.5 -9223372036854775808")
check.values(next_line())("s", "econd")
check.values(next_line())()
check.equal(io.type(opened), "closed file")
check.fails("file is already closed", next_line)
check.fails("Bad file descriptor", io.open("data", "a"):lines())

do
  local scoped <close> = assert(io.open("data"))
  file = scoped
  check.values(file:write("x"))(nil, "Bad file descriptor", 9)
end
check.equal(io.type(file), "closed file")

io.output("default")
io.write("first\n", "last"):close()
check.fails("default output file is closed", io.write, "x")
io.output(io.stdout)
io.input("default")
check.values(io.read(), io.lines()())("first", "last")

check.values(io.open("absent"))(nil, "absent: No such file or directory", 2)
check.fails("cannot open file 'absent' (No such file or directory)", io.input, "absent")
check.fails("invalid mode", io.open, "data", "rw")
check.values(io.stdout:close())(nil, "cannot close standard file")
check.equal(io.type(io.stdout), "file")

local child = io.popen("echo out; exit 3")
check.values(child:read("a"), child:close())("out\n", nil, "exit", 3)
