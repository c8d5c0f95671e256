-- Assertions for the test scripts. Values are compared raw and by subtype, so 1 is not 1.0.
local check = {}

-- Kept in locals, because some tests replace library functions.
local error, pcall, rawequal, select, tostring, type = error, pcall, rawequal, select, tostring,
  type
local find, format, math_type, pack = string.find, string.format, math.type, table.pack

local function show(value)
  return type(value) == "string" and format("%q", value) or tostring(value)
end

local function same(a, b)
  if type(a) ~= "number" or type(b) ~= "number" then return rawequal(a, b) end
  return math_type(a) == math_type(b) and (a == b or (a ~= a and b ~= b))
end

function check.equal(actual, expected)
  if not same(actual, expected) then
    error(format("expected %s, got %s", show(expected), show(actual)), 2)
  end
end

-- check.values(f())(1, nil, 3) also checks how many values there are.
function check.values(...)
  local actual = pack(...)
  return function(...)
    if actual.n ~= select("#", ...) then
      error(format("expected %d values, got %d", select("#", ...), actual.n), 2)
    end
    for i = 1, actual.n do
      local expected = select(i, ...)
      if not same(actual[i], expected) then
        error(format("value %d: expected %s, got %s", i, show(expected), show(actual[i])), 2)
      end
    end
  end
end

local function expect_error(text, ok, message)
  if ok then error(format("expected an error with %s, got none", show(text)), 3) end
  if type(message) ~= "string" or not find(message, text, 1, true) then
    error(format("expected an error with %s, got %s", show(text), show(message)), 3)
  end
end

-- Calling `action` raises an error whose message contains `text`.
function check.fails(text, action, ...)
  expect_error(text, pcall(action, ...))
end

-- Compiling `source` fails with a message that contains `text`.
function check.rejects(text, source)
  expect_error(text, load(source))
end

-- True where every allocation collects, so that the collector's pace is not the usual one.
check.stressed = os.getenv("PERILUNE_STRESS") == "1"

-- A repeat count or size: `usual`, or a small one under stress.
function check.size(usual, small)
  return check.stressed and (small or math.min(usual, 50)) or usual
end

-- A value for a to-be-closed variable, which calls `action(error_object)`.
function check.on_close(action)
  return setmetatable({}, { __close = function(_, reason) return action(reason) end })
end

return check
