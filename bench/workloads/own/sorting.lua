-- table.sort over numbers, strings and records, and a merge sort written in Lua.
local size = tonumber(arg[1]) or 100

local seed = 1
local function random()
  seed = seed * 16807 % 2147483647
  return seed
end

local function merge_sort(list, spare, first, last)
  if first >= last then return end
  local middle = math.floor((first + last) / 2)
  merge_sort(list, spare, first, middle)
  merge_sort(list, spare, middle + 1, last)
  local left, right = first, middle + 1
  for i = first, last do
    if right > last or (left <= middle and list[left] <= list[right]) then
      spare[i], left = list[left], left + 1
    else
      spare[i], right = list[right], right + 1
    end
  end
  for i = first, last do list[i] = spare[i] end
end

local function by_score(a, b)
  if a.score ~= b.score then return a.score > b.score end
  return a.id < b.id
end

local total = 0
for _ = 1, size do
  local numbers, copy, words, records = {}, {}, {}, {}
  for i = 1, 2000 do
    numbers[i], copy[i], words[i] = random(), random(), "w" .. random() % 100000
    records[i] = { id = i, score = random() % 500 }
  end
  table.sort(numbers)
  table.sort(words)
  table.sort(records, by_score)
  merge_sort(copy, {}, 1, #copy)
  total = (total + numbers[1000] + copy[1000] + #words[1000] + records[1000].id) % 1000003
end
print(total)
