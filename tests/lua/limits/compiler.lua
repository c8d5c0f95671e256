-- test: no-stress
local check = require "check"

local function names(prefix, count)
  local list = {}
  for i = 1, count do list[i] = prefix .. i end
  return table.concat(list, ", ")
end

assert(load("local " .. names("a", 200)))
check.rejects("too many local variables (limit is 200)", "local " .. names("a", 201))

local function capturing(count)
  return ("local %s function f() local %s return function() x = { %s, %s } end end"):format(
    names("a", 150), names("b", count - 150), names("a", 150), names("b", count - 150))
end
assert(load(capturing(254)))  -- and _ENV
check.rejects("too many upvalues (limit is 255)", capturing(255))
check.rejects("needs too many registers", "f(" .. names("a", 300) .. ")")

for _, nest in ipairs { { "return ", "(", "1", ")" }, { "return ", "{", "", "}" },
  { "", "do ", "", " end" }, { "return ", "- ", "1", "" }, { "return ", "a .. ", "a", "" },
  { "", "function f() ", "", " end" } } do
  local function source(depth)
    return nest[1] .. nest[2]:rep(depth) .. nest[3] .. nest[4]:rep(depth)
  end
  assert(load(source(150)))
  check.equal(load(source(100000)), nil)
end

-- Chains that group to the left have no limit.
check.equal(load("local a = 1 return a" .. (" + a"):rep(20000))(), 20001)
check.equal(load("local a return a" .. (" or a"):rep(5000) .. " or 1")(), 1)
check.equal(load("local t = {} t.t = t return t == t" .. (".t"):rep(20000))(), true)
local branches = ("elseif a then "):rep(5000)
check.equal(load("local a = ... if a then " .. branches .. "else return 1 end")(), 1)
