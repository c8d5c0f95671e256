-- A table agrees with two plain lists through growth, holes and changes of representation.
local check = require "check"

math.randomseed(7)
for round = 1, check.size(60, 4) do
  local keys, values, t = {}, {}, {}
  for i = 1, math.random(1, 70) do keys[#keys + 1] = i end
  for i = 1, round % 3 * math.random(0, 40) do keys[#keys + 1] = "field" .. i end
  for i = 1, round % 2 * 5 do keys[#keys + 1] = ({ {}, -i, i + 0.5, i * 1000, i == 5 })[i] end
  for i = 1, #keys do values[i] = false end

  for step = 1, 400 do
    local i = math.random(4) == 1 and math.min(#t + 1, #keys) or math.random(#keys)
    local value = math.random(10) > round % 7 and step or nil
    if step % 2 == 0 then t[keys[i]] = value else rawset(t, keys[i], value) end
    values[i] = value or false
    local border = #t
    assert((border == 0 or t[border]) and t[border + 1] == nil)
    if step % 50 == 0 then
      local present = 0
      for j, key in ipairs(keys) do
        check.equal(t[key], values[j] or nil)
        if values[j] then present = present + 1 end
      end
      for key, found in pairs(t) do
        check.equal(t[key], found)
        present = present - 1
      end
      check.equal(present, 0)
    end
  end
end
