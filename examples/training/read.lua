-- Reads back what train.lua recorded.
--
--   perilune examples/training/read.lua recording
local capture = assert(require("perilune.capture").open(arg[1] or "recording"))

local titles = {}
for i, column in ipairs(capture:columns()) do
  titles[i] = column.unit == "" and column.name or ("%s (%s)"):format(column.name, column.unit)
end
print("columns: " .. table.concat(titles, ", "))

local count, loss = 0, nil
for frame in capture:frames() do
  count = count + 1
  loss = frame.metrics.loss or loss
end
print("frames: " .. count)
if loss then print(("last loss: %.6f"):format(loss)) end
for _, warning in ipairs(capture:warnings()) do io.stderr:write("warning: ", warning, "\n") end
