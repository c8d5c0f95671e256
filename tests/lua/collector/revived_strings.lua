-- A dead string or layout that is made again before the sweep reaches it is alive again.
local check = require "check"

collectgarbage("incremental", 100, 100, 8)
local size = check.size(300, 10)
for round = 1, check.size(30, 3) do
  for i = 1, size do local _ = { ["name" .. i] = "text" .. i } end
  for _ = 1, round do collectgarbage("step") end
  local kept = {}
  for i = 1, size do kept[i] = { ["name" .. i] = "text" .. i } end
  collectgarbage()
  for i = 1, size do check.values(next(kept[i]))("name" .. i, "text" .. i) end
end
