-- Against the cache of compiled patterns.
local cases = {}

local function in_turn(count, template, subject)
  return function(scaled)
    local patterns, found = {}, 0
    for i = 1, count do patterns[i] = template:gsub("N", i) end
    for _ = 1, math.max(scaled(2000000 // count), 1) do
      for i = 1, count do
        if subject:match(patterns[i]) then found = found + 1 end
      end
    end
    return found
  end
end

for _, count in ipairs { 250, 5000, 200000 } do
  cases["routes_" .. count] = in_turn(count, "^/api/v1/itemN/(%d+)/([%w_]+)$", "/api/v1/item7/42/a")
end
cases.differ_at_once = in_turn(5000, "^N/some/long/literal/path/that/is/never/read/(%d+)$", "x")
cases.differ_late = in_turn(5000, "^(%a)(%d)[%w_]-%s?[a-z]%p(%d*)=N$", "a1b c,=7")
cases.unanchored = in_turn(5000, "%d+xN", "a1 b2x7")

function cases.used_once(scaled)
  local found = 0
  for i = 1, scaled(1000000) do
    if ("key=12"):find("^key%s*=" .. i) then found = found + 1 end
  end
  return found
end

function cases.long_and_used_once(scaled)
  local found, tail = 0, ("%d%a"):rep(500)
  for i = 1, scaled(200000) do
    if ("key"):find("^%a" .. i .. tail) then found = found + 1 end
  end
  return found
end

function cases.many_in_gsub(scaled)
  local text, total = ("one two three "):rep(5), 0
  for i = 1, scaled(200000) do
    total = total + select(2, text:gsub("[aeo" .. i % 5000 .. "]", ""))
  end
  return total
end

function cases.between_collections(scaled)
  local found = 0
  for _ = 1, scaled(2000) do
    for i = 1, 300 do
      if ("a7"):match("^(%a+)%s*(" .. i .. ")$") then found = found + 1 end
    end
    collectgarbage()
  end
  return found
end

return cases
