local check = require "check"

local function case(source, expected)
  check.fails(expected, assert(load(source, "=chunk")))
end

case("\nerror('x')", "chunk:2: x")
case("local function f() error('x', 2) end\n\nf()", "chunk:3: x")
case("local a = 1\nlocal b = a\n+\n{}", "chunk:3:")
case("local t = {}\nlocal x = t.a\nlocal y = x.b", "chunk:3:")
case("local t = { a = 1 }\nlocal x = t.a\nif x < t then end", "chunk:3:")
case("local f\nf(\n1,\n2)", "chunk:2:")
case("\nfor i = 1, {} do\nend", "chunk:2:")
case(("\n"):rep(70000) .. "error('x')", "chunk:70001: x")
check.values(pcall(error, "x", 0))(false, "x")
check.fails('[string "error(\'x\')..."]:1: x', load("error('x')\n"))
