-- Generators, a round-robin scheduler and short-lived coroutines.
local size = tonumber(arg[1]) or 100

local function tree(depth)
  return depth > 0 and { left = tree(depth - 1), value = depth, right = tree(depth - 1) } or nil
end

local function walk(node)
  if not node then return end
  walk(node.left)
  coroutine.yield(node.value)
  walk(node.right)
end

local function worker(id)
  for step = 1, 50 do id = id + coroutine.yield(step) end
  return id
end

local total, root = 0, tree(12)
for _ = 1, size * 3 do
  for value in coroutine.wrap(function() walk(root) end) do total = total + value end
  local tasks = {}
  for id = 1, 100 do tasks[id] = coroutine.create(worker) end
  while coroutine.status(tasks[1]) ~= "dead" do
    for id, task in ipairs(tasks) do
      local _, value = coroutine.resume(task, id)
      total = total + value
    end
  end
  for id = 1, 500 do total = total + coroutine.wrap(worker)(id) end
end
print(total)
