-- Usage: INTERPRETER main.lua [CASE [SIZE]]
--
-- Runs one of the cases that are meant to defeat a cache, a prediction or a presize, at SIZE
-- percent of its work, and prints its result. Without a case, lists them.
package.path = arg[0]:gsub("[^/]*$", "?.lua", 1)

local names, cases = {}, {}
for _, topic in ipairs { "tables", "records", "patterns", "collector", "interpreter" } do
  for name, case in pairs(require(topic)) do
    names[#names + 1] = topic .. "." .. name
    cases[names[#names]] = case
  end
end

if arg[1] then
  local size = tonumber(arg[2]) or 100
  print(assert(cases[arg[1]], "no such case")(function(count) return count * size // 100 end))
else
  table.sort(names)
  print(table.concat(names, "\n"))
end
