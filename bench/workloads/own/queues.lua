-- Tables as queues, stacks and a binary heap.
local size = tonumber(arg[1]) or 100

local function heap_push(heap, value)
  local child = #heap + 1
  while child > 1 do
    local parent = math.floor(child / 2)
    if heap[parent] <= value then break end
    heap[child], child = heap[parent], parent
  end
  heap[child] = value
end

local function heap_pop(heap)
  local top, value = heap[1], table.remove(heap)
  local count, parent = #heap, 1
  while parent * 2 <= count do
    local child = parent * 2
    if child < count and heap[child + 1] < heap[child] then child = child + 1 end
    if value <= heap[child] then break end
    heap[parent], parent = heap[child], child
  end
  if count > 0 then heap[parent] = value end
  return top
end

local total, queue = 0, { first = 1, last = 0 }
for round = 1, size * 2 do
  -- The indices of this queue only ever grow.
  for i = 1, 10000 do
    queue.last = queue.last + 1
    queue[queue.last] = i
    if queue.last - queue.first >= 350 then
      total = total + queue[queue.first]
      queue[queue.first], queue.first = nil, queue.first + 1
    end
  end
  local stack, line, heap = {}, {}, {}
  for i = 1, 5000 do table.insert(stack, i) end
  while #stack > 0 do total = total + table.remove(stack) end
  for i = 1, 2000 do
    table.insert(line, i)
    if #line > 20 then total = total + table.remove(line, 1) end
  end
  for i = 1, 1000 do heap_push(heap, i * round * 7919 % 1009) end
  for i = 1, 1000 do total = (total + heap_pop(heap) * i) % 1000003 end
end
print(total)
