-- Makes the Lua program of a seed, by expanding templates. In a template:
--
--   $kind     is an expression of that kind (expressions.lua), or one of the `specials` below;
--   @kind     is a variable of that kind that is in scope;
--   &a        is a fresh name, the same throughout one use of the template;
--   `a:kind`  brings that name into scope as a variable of that kind.
--
-- Programs are mostly well typed, so that they run far, and their results never depend on
-- addresses or the order of `pairs`. They measure lists with holes only where docs/compatibility.md
-- promises stock Lua's border. They call the functions of environment.lua.
local expressions = require "expressions"
local statements = require "statements"

local MAX_EXPRESSION_DEPTH = 3
local MAX_BLOCK_DEPTH = 3
-- One variable of each kind, as { kind, initial value }.
local INITIAL = {
  { "int", "5" }, { "float", "2.25" }, { "number", "-3" }, { "string", "'ab'" },
  { "boolean", "true" }, { "any", "nil" }, { "array", "{ 3, 1, 2 }" }, { "map", "{ a = 1 }" },
  { "record", "Derived.new(2)" }, { "object", "object(0)" }, { "func", "pass" },
}

local Generator = {}
Generator.__index = Generator

-- Our own generator (an LCG), so that the program doesn't depend on the `math.random` under test.
function Generator:random(limit)
  self.state = self.state * 6364136223846793005 + 1442695040888963407
  return (self.state >> 33) % limit + 1
end

function Generator:pick(list) return list[self:random(#list)] end

function Generator:fresh_name()
  self.names = self.names + 1
  return "v" .. self.names
end

function Generator:variable(kind)
  local matches = {}
  for _, variable in ipairs(self.variables) do
    if variable.kind == kind then matches[#matches + 1] = variable.name end
  end
  -- Favour the innermost, which are the locals.
  return matches[math.max(self:random(#matches), self:random(#matches))]
end

-- In Lua 5.4.4 an upvalue indexed by a condition is misread, `break` can skip a closing value, and
-- `..` reads freed memory when `__concat` has moved the stack.
local function avoid_old_faults(template)
  if template:find(" .. ", 1, true) then template = template:gsub("%$object", "$string") end
  return (template:gsub("%[(%$%l+)%]", "[(pass(%1))]"):gsub(", closer%(%$int%) do", " do"))
end

function Generator:expand(template)
  local names = {}
  local function name(letter)
    names[letter] = names[letter] or self:fresh_name()
    return names[letter]
  end
  if self.is_portable then template = avoid_old_faults(template) end
  local marked = template:gsub("`(%l):(%l+)`", "`%1_%2 ")
  return (marked:gsub("([$@&`])([%l_]+)", function(mark, word)
    if mark == "&" then return name(word) end
    if mark == "@" then return self:variable(word) end
    if mark == "`" then
      self.variables[#self.variables + 1] = { name = name(word:sub(1, 1)), kind = word:sub(3) }
      return ""
    end
    local line_break = not self.is_portable and self:random(25) == 1 and "\n" or ""
    return line_break .. self:produce(word)
  end))
end

-- Expands a template with some fields changed, and drops the variables that it declares.
function Generator:scoped(changes, template)
  local saved, count = {}, #self.variables
  for field, value in pairs(changes) do saved[field], self[field] = self[field], value end
  local text = self:expand(template)
  for field, value in pairs(saved) do self[field] = value end
  for i = #self.variables, count + 1, -1 do self.variables[i] = nil end
  return text
end

function Generator:statement()
  local choice = self:random(10)
  if choice <= 3 then return self:expand(self:pick(statements.declarations)) end
  local is_compound = choice >= 8 and self.block_depth < MAX_BLOCK_DEPTH
  local template = self:pick(is_compound and statements.compound or statements.simple)
  -- Neither `...` nor the enclosing loop reaches into a function that the template defines.
  local changes = template:find("function") and { is_vararg = false, continue = false } or {}
  return self:scoped(changes, template)
end

local specials = {}

function specials:statements()
  local lines = {}
  for i = 1, self:random(self.block_depth <= 1 and 6 or 3) do lines[i] = self:statement() .. ";" end
  return table.concat(lines, "\n")
end

function specials:block()
  return self:scoped({ block_depth = self.block_depth + 1 }, "$statements")
end

function specials:loop()
  local label = self:fresh_name()
  local template = "if spent() then break end do $block end ::" .. label .. "::"
  return self:scoped({ continue = label }, template)
end

local function body(self, is_vararg)
  local changes = { continue = false, is_vararg = is_vararg, block_depth = self.block_depth + 1 }
  local inner = self.block_depth < MAX_BLOCK_DEPTH and "$statements " or ""
  return self:scoped(changes, "if spent() then return end " .. inner .. "return $list")
end

function specials:body() return body(self, false) end
function specials:vararg_body() return body(self, true) end
function specials:varargs() return self.is_vararg and "..." or "pass(1, nil)" end
-- A field that may hold a value of any kind.
function specials:field() return self:pick({ "a", "b", "c", "z" }) end

function specials:leave()
  local exits = { "return $list" }
  if self.continue then exits = { "break", "goto " .. self.continue, "return $many" } end
  return self:expand("if $boolean and $boolean then " .. self:pick(exits) .. " end")
end

function Generator:produce(word)
  if specials[word] then return specials[word](self) end
  local kind = assert(expressions[word], word)
  local is_leaf = #kind == 0 or self:random(MAX_EXPRESSION_DEPTH + 1) <= self.depth + 1
  return self:scoped({ depth = self.depth + 1 }, self:pick(is_leaf and kind.leaves or kind))
end

-- A portable program means the same on Lua 5.4.4. Others also spread expressions over lines, since
-- releases differ in which line an error has.
return function(seed, is_portable)
  local self = setmetatable({
    state = seed * 0x9E3779B97F4A7C15, is_portable = is_portable, names = 0, variables = {},
    depth = 0, block_depth = 0, continue = false, is_vararg = true,
  }, Generator)
  local lines = { "local fields = {}" }
  for _, initial in ipairs(INITIAL) do
    local kind, value = initial[1], initial[2]
    local name = self:fresh_name()
    local place = self:pick({ name, "fields." .. name })
    local is_local = place == name and self:random(3) > 1
    lines[#lines + 1] = (is_local and "local " or "") .. place .. " = " .. value
    self.variables[#self.variables + 1] = { name = place, kind = kind }
  end
  for _ = 1, 4 do
    lines[#lines + 1] = self:expand(self:pick(statements.declarations)) .. ";"
    lines[#lines + 1] = self:expand("try(function(...) $vararg_body end, $list);")
  end
  lines[#lines + 1] = self:expand("$block")
  for _, variable in ipairs(self.variables) do
    lines[#lines + 1] = "log(" .. variable.name .. ")"
  end
  return table.concat(lines, "\n")
end
