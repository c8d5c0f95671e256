-- Lists the distinct visitors in a log. It is slower than it looks.
local function read_log()
  local lines = {}
  for i = 1, 24000 do lines[i] = ("GET /page/%d user=u%d"):format(i % 50, i * 7919 % 3000) end
  return lines
end

local function distinct_visitors(lines)
  local visitors = {}
  for _, line in ipairs(lines) do
    local name = line:match("user=(%w+)")
    local known = false
    for i = 1, #visitors do known = known or visitors[i] == name end
    if not known then visitors[#visitors + 1] = name end
  end
  return visitors
end

print(#distinct_visitors(read_log()) .. " visitors")
