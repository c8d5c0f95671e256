-- Fits a line by gradient descent, and records each step as a frame with its metrics.
--
--   perilune --profile-record recording examples/training/train.lua [STEPS]
--   perilune examples/training/read.lua recording
local profiler = require "perilune.profiler"

local steps = math.tointeger(arg[1] or 200)
local BATCH = 2000
local slope, offset = 0, 0

local function make_batch()
  local batch = {}
  for i = 1, BATCH do
    local x = math.random() * 2 - 1
    batch[i] = { x = x, y = 3 * x + 2 + (math.random() - 0.5) / 5 }
  end
  return batch
end

local function descend(batch, learning_rate)
  local loss, by_slope, by_offset = 0, 0, 0
  for _, token in ipairs(batch) do
    local miss = slope * token.x + offset - token.y
    loss, by_slope, by_offset = loss + miss ^ 2, by_slope + miss * token.x, by_offset + miss
  end
  slope = slope - learning_rate * by_slope / #batch
  offset = offset - learning_rate * by_offset / #batch
  return loss / #batch
end

math.randomseed(1)
profiler.metric_unit("throughput", "tok/s")
local loss
for step = 1, steps do
  local began = os.clock()
  local learning_rate = 0.1 * (1 + math.cos(math.pi * (step - 1) / steps))
  local batch = profiler.zone("load", make_batch)
  loss = profiler.zone("descend", descend, batch, learning_rate)
  profiler.metric("loss", loss)
  profiler.metric("learning_rate", learning_rate)
  profiler.metric("throughput", BATCH / math.max(os.clock() - began, 1e-6))
  profiler.frame_mark()
end
print(("last loss: %.6f"):format(loss))
