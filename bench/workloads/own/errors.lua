-- Protected calls that succeed, and that fail with strings, objects and runtime errors.
local size = tonumber(arg[1]) or 100

local function validate(n, depth)
  if depth > 0 then return validate(n, depth - 1) + 1 end
  if n % 8 == 0 then error("value " .. n % 100 .. " is out of range") end
  if n % 8 == 1 then error({ code = n }) end
  if n % 32 == 2 then return n + validate.missing end
  return assert(n, "a value is required")
end

local function wrap(problem) return { cause = problem } end
local function double(n) return n * 2 end

local total, failures = 0, 0
for i = 1, size * 7000 do
  local ok, value = pcall(validate, i, i % 5)
  if ok then total = (total + value) % 1000003 else failures = failures + 1 end
  if not xpcall(validate, wrap, i + 1, 1) then failures = failures + 1 end
  total = total + select(2, pcall(double, i % 10))
end
print(total, failures)
