-- A heap of about 50 MB of records, strings and lists, part of which keeps being replaced.
local size = tonumber(arg[1]) or 100

local function record(id)
  return { id = id, name = "customer " .. id, balance = id / 4, orders = { id, id + 1, id + 2 },
    address = { zip = id % 99999, city = "city " .. id % 500 } }
end

local count, records, by_name = size * 1000, {}, {}
for id = 1, count do
  records[id] = record(id)
  by_name[records[id].name] = records[id]
end
for turn = 1, count do
  local slot = turn * 7919 % count + 1
  by_name[records[slot].name] = nil
  records[slot] = record(count + turn)
  by_name[records[slot].name] = records[slot]
end

local total = 0
for _, entry in pairs(by_name) do total = (total + entry.address.zip + #entry.orders) % 1000003 end
print(total)
