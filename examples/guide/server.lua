-- A server in miniature: each request is a coroutine on cqueues' loop, and a zone.
local cqueues = require "cqueues"
local profiler = require "perilune.profiler"

local function query(id)
  cqueues.sleep(id == 7000 and 0.8 or 0.001) -- stands in for the database
  return id == 3005 and 0.2 or 0.00001
end

local function render(seconds)
  local deadline = os.clock() + seconds
  while os.clock() < deadline do end
end

local function handle(id)
  local _ <close> = profiler.zone("request")
  profiler.zone_text("GET /cart/" .. id)
  render(query(id))
end

local loop = cqueues.new()
loop:wrap(function()
  for id = 1, 10000 do
    loop:wrap(handle, id)
    if id % 10 == 0 then cqueues.sleep(0.002) end
  end
end)
assert(loop:loop())
