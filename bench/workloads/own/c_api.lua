-- Calls in both directions through the C API. Needs the build's lib/ folder in LUA_CPATH.
package.cpath = package.cpath .. ";build/lib/?.so"
local api = require "bench_c_api"
local size = tonumber(arg[1]) or 100

local total = 0
local function on_event(n) total = total + n end

for _ = 1, size * 5 do
  for i = 1, 4000 do total = api.add(total, i) % 1000003 end
  local position, velocity = api.vector(0, 0), api.vector(1, 2)
  for _ = 1, 1000 do
    position = position + velocity
    total = total + math.floor(position:dot(velocity))
  end
  total = total + api.count_fields(api.rows(500))
  api.dispatch(3000, on_event)
end
print(total)
