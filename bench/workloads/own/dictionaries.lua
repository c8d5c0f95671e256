-- Tables as maps and sets, with keys of each kind that come and go.
local size = tonumber(arg[1]) or 100

local words, objects = {}, {}
for i = 1, 5000 do words[i], objects[i] = "word" .. i * 7919 % 3001, {} end

local function copy(source)
  local result = {}
  for key, value in pairs(source) do result[key] = value end
  return result
end

local total, cache = 0, {}
for round = 1, size * 3 / 2 do
  local counts, sparse, seen = {}, {}, {}
  for i, word in ipairs(words) do
    counts[word] = (counts[word] or 0) + 1
    sparse[i * 7919 % 100003] = i
    seen[objects[i * round % 5000 + 1]] = true
  end
  for word, count in pairs(counts) do total = total + #word * count end
  for i = 1, 5000 do
    if sparse[i] then total = total + 1 end
    if seen[objects[i]] then total = total + 1 end
    local key = round * 5000 + i
    total = total + (cache[(key - 300) * 31] or 0) % 2
    cache[key * 31], cache[(key - 700) * 31] = i, nil
  end
  -- Small maps whose keys come from data, as in decoded JSON or option tables.
  for i = 1, 1000 do
    local options = {}
    for j = 1, i % 6 + 1 do options[words[(i * j) % 40 + 1]] = j end
    total = total + (copy(options)[words[i % 40 + 1]] or 0)
  end
end
print(total)
