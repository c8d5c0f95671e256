-- test: small-stack
-- Handlers reach each other by tail calls, which the compiler does not promise. If one of them
-- used even 16 bytes of C stack a turn, its loop here would overflow the stack.
local check = require "check"

local turns = check.size(20000, 3)

local prelude = [[
  local turns = ...
  local i, j, x, y, text, other, none, yes = 7, 3, 2.5, 1.5, "10", "b", nil, true
  local long, key, r = ("x"):rep(50), "field", nil
  local function zero() end
  local function one(a) return a end
  local function two(a, b) return a, b end
  local function all(...) return ... end
  local function tail(a) return one(a) end
  local function tail_c(a) return rawlen(a) end
  local function tail_all(...) return all(...) end
  local function upvalues() r = i; r = j; global = r; return global end
  local function closing() local v = 1; local function f() return v end; return v end
  local events = {}
  for name in ("add sub mul div mod pow idiv band bor bxor shl shr unm bnot len concat eq lt le " ..
      "index newindex call close"):gmatch("%a+") do
    events["__" .. name] = one
  end
  local object, twin = setmetatable({}, events), setmetatable({}, events)
  local native = setmetatable({}, { __index = rawequal, __add = rawequal, __lt = rawequal })
  local t = { 1, 2, 3, field = 1, method = one, [1.5] = 1, [-1] = 1 }
  t.self = t
  local child = setmetatable({}, { __index = t })
  local grandchild = setmetatable({}, { __index = child })
  local dictionary = { method = one }
  for n = 1, 100 do dictionary["k" .. n] = n end
  local layouts = { t, child, grandchild, dictionary, object, {}, { a = 1, field = 2 } }
  local function forever() while true do coroutine.yield(1) end end
  local wrapped, thread = coroutine.wrap(forever), coroutine.create(forever)
]]

local groups = { [[
  r = i  r = 1  r = 1.5  r = "k"  r = true  r = false  r = nil  r = 1 << 40
  do local a, b, c end
  r = not i  r = none or i  r = yes and i  r = -i  r = -x  r = -text  r = -object
  r = ~i  r = ~object  r = #t  r = #text  r = #object
  r = text .. other  r = text .. i .. x  r = long .. long  r = text .. object
  if yes then r = 1 else r = 2 end  if not none then r = 1 end  goto skip  ::skip::
]], [[
  r = global  global = i  r = absent  upvalues()
  r = t.field  r = t.absent  r = t.self.self.field  r = child.field  r = grandchild.field
  r = dictionary.k1  r = dictionary.absent  r = object.field  r = native.field  r = text.len
  r = t[1]  r = t[j]  r = t[i]  r = t[key]  r = t[y]  r = t[-1]  r = t[long]  r = child[j]
  r = object[i]  r = layouts[turn % 7 + 1].field  r = t[yes]
  t.field = i  t.field = 1  t.field = nil  t.field = t  dictionary.k1 = i  object.field = i
  t[1] = i  t[j] = 1  t[key] = i  t[y] = i  t[#t + 1] = i  t[#t] = nil  object[i] = i
  r = {}  r.a = 1  r.b = i  r = { i, j }  r = { a = i, b = 1 }  r = { [i] = j, all(1, 2) }
]], [[
  zero()  r = one(i)  one()  one(i, j)  r, r = two(i, j)  r, r = zero()  all(all(i, j))
  tail(i)  tail_c(t)  tail_all(i, j)  object(i)  closing()  r = ...  r, r = ...  all(...)
  t:method()  child:method()  grandchild:method()  dictionary:method()  text:upper()
  r = function() return i end
  do local v = i; r = function() return v end end
  do local v <close> = object end  do local v <close> = nil end
]], [[
  for n = 1, 2 do end  for n = 1, 0 do end  for n = 2, 1, -1 do end  for n = y, x do end
  for n = 1, i, j do end  for k, v in pairs(t) do end  for k, v in ipairs(t) do end
  for k in pairs(dictionary) do break end  for k in ipairs(child) do end  for k in zero do end
  for k in text:gmatch(".") do end  for k in next, t, nil, object do end
  r = 0  while r < 2 do r = r + 1 end  repeat r = r - 1 until r == 0
]], [[
  r = type(i)  r = select("#", ...)  r = select(1, ...)  r = setmetatable({}, events)
  r = getmetatable(t)  r = rawget(t, 1)  rawset(t, 1, 1)  r = rawequal(t, t)  r = next(t)
  assert(i)  r = tostring(i)  r = tonumber(text)  r = math.floor(x)  r = math.floor(text)
  r = math.sqrt(x)  r = math.abs(i)  r = math.min(i, j)  r = math.max(x, y)  r = math.sin(x)
  r = text:byte(1)  r = text:sub(1, 1)  r = string.char(65)  r = text:len()
  table.insert(t, 1)  table.remove(t)  table.unpack(t)
]], [[
  pcall(one, i)  pcall(rawlen, t)  pcall(error)  pcall(tail_c)  xpcall(one, one)
  xpcall(error, one)  wrapped()  coroutine.resume(thread)  coroutine.wrap(one)()
  coroutine.resume(coroutine.create(tail_c))
]] }

local pairs_of_operands = { "i @ j", "i @ 2", "2 @ i", "x @ y", "x @ 2.0", "2.0 @ x", "i @ x",
  "x @ i", "x @ 2", "i @ 2.0", "object @ i", "2 @ object", "object @ twin" }
local function add_group(operators, operands, statement)
  local lines = {}
  for operator in operators:gmatch("%S+") do
    for _, form in ipairs(operands) do
      lines[#lines + 1] = statement:gsub("@", { ["@"] = form:gsub("@", { ["@"] = operator }) })
    end
  end
  groups[#groups + 1] = table.concat(lines, "\n")
end
add_group("+ - * / % // ^", pairs_of_operands, "r = @")
add_group("& | ~ << >>", { "i @ j", "i @ 2", "2 @ i", "i @ 2.0", "object @ i" }, "r = @")
add_group("+", { "text @ i", "native @ i" }, "r = @")
add_group("== ~= < <= > >=", pairs_of_operands, "r = @  if @ then r = 1 end")
add_group("== ~= < <=", { "text @ other", "text @ 'k'", "long @ text" }, "if @ then r = 1 end")
add_group("== ~=", { "i @ nil", "none @ nil", "yes @ true", "t @ child" }, "if @ then r = 1 end")

local function run(body, count)
  local source = prelude .. "local done = 0 for turn = 1, turns do do " .. body ..
    " end done = turn end return done"
  check.equal(assert(load(source))(count), count)
end
for _, body in ipairs(groups) do run(body, turns) end

debug.sethook(function() end, "crl", 7)
run("r = one(i) + t.field\nr = type(r)", turns)
debug.sethook()
