-- Makes 100,000 distinct call paths through 500 functions, up to 40 frames deep.
local PATHS, FUNCTIONS, DEEPEST = 100000, 500, 40

local lines = { "local steps = ..." }
for i = 1, FUNCTIONS do
  lines[#lines + 1] = ([[
function steps.step_%d(node)
  local garbage = { node }
  for i = 1, #node do node[i].step(node[i]) end
  return garbage
end]]):format(i)
end
local steps = {}
assert(load(table.concat(lines, "\n"), "=generated/steps.lua"))(steps)

math.randomseed(1)
local nodes = { { depth = 0, first = 0, step = steps.step_1 } }
while #nodes < PATHS do
  -- Recent nodes are the likelier parents, which makes the tree deep.
  local parent = nodes[math.random(#nodes * 11 // 20 + 1, #nodes)]
  if parent.depth < DEEPEST then
    local step = steps["step_" .. (parent.first + #parent) % FUNCTIONS + 1]
    nodes[#nodes + 1] = { depth = parent.depth + 1, first = math.random(FUNCTIONS), step = step }
    parent[#parent + 1] = nodes[#nodes]
  end
end
nodes[1].step(nodes[1])
