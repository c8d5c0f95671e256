-- Building, slicing, formatting and interning strings.
local size = tonumber(arg[1]) or 100

local function caesar(text, shift)
  local out = {}
  for i = 1, #text do
    local byte = text:byte(i)
    if byte >= 97 and byte <= 122 then byte = (byte - 97 + shift) % 26 + 97 end
    out[#out + 1] = string.char(byte)
  end
  return table.concat(out)
end

local function count_vowels(text)
  local count = 0
  for i = 1, #text do
    local letter = text:sub(i, i)
    if letter == "a" or letter == "e" or letter == "i" or letter == "o" then count = count + 1 end
  end
  return count
end

local total = 0
for round = 1, size * 2 do
  local lines, page = {}, ""
  for i = 1, 200 do
    local name = "item_" .. round .. "_" .. i
    lines[i] = ("%-16s %5d %8.2f %s"):format(name, i, i / 7, name:upper():reverse())
    page = page .. "<li>" .. tostring(i) .. ("."):rep(i % 9) .. "</li>\n"
    total = total + tonumber(lines[i]:sub(18, 22))
  end
  local text = table.concat(lines, "\n")
  total = total + count_vowels(caesar(text, round % 26)) + #page:lower()
end
print(total)
