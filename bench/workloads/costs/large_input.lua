-- Usage: large_input.lua NAME SIZE PATH
-- Writes an input that is large in one way. SIZE counts bytes or items, as each kind says.
local name, size, path = arg[1], math.tointeger(arg[2]), arg[3]
local file <close> = assert(name:find("%.gz$") and io.popen("gzip -1 >'" .. path .. "'", "w")
  or io.open(path, "wb"))

local function items(head, item, tail)
  file:write(head)
  for i = 1, size do file:write((item:gsub("@", i))) end
  file:write(tail)
end

local function bytes(head, make_item, tail)
  file:write(head)
  local written, i = 0, 0
  while written < size do
    i = i + 1
    local item = make_item(i)
    file:write(item)
    written = written + #item
  end
  file:write(tail)
end

local block = ("x"):rep(65536)
local kinds = {}

kinds["data.lua"] = function()
  bytes("return {\n", function(i)
    return ('{ id = %d, name = "item %d", price = %d.25, tags = { "a", "b" } },\n'):format(i, i, i)
  end, "}")
end
kinds["constants.lua"] = function() items("local x = 0\n", "x = x + @.5\n", "") end
kinds["functions.lua"] = function() items("M = {}\n", "function M.f@() return @ end\n", "") end
kinds["branches.lua"] = function() items("if x then\n", "elseif x == @ then x = 0\n", "end") end
kinds["labels.lua"] = function() items("", "goto l@ ::l@:: x = 1\n", "") end
kinds["name.lua"] = function() bytes("local ", function() return block end, " = 1") end
kinds["nesting.lua"] = function() items("return ", "{", "") end
kinds["locals.lua"] = function() items("", "local a@\n", "") end

kinds["zones.lua"] = function()
  file:write([[
    local profiler = require "perilune.profiler"
    profiler.start()
    for i = 1, ]], size, [[ do
      profiler.zone("zone " .. i, profiler.metric, "metric " .. i, i)
    end
    profiler.report()]])
end

-- Stacks of 16 frames, as a long run gives: many repeats, but new ones all the time.
kinds["stacks.folded"] = function()
  bytes("", function(i)
    local frames, choices = {}, i % 10 == 0 and i or i % 1000
    for depth = 1, 16 do
      local choice = choices >> 2 * (16 - depth) & 3
      frames[depth] = ("function_%d_%d (module.lua:1)"):format(depth, choice)
    end
    return table.concat(frames, ";") .. " 1\n"
  end, "")
end
kinds["depth.folded"] = function() items("main", ";f@", " 1\n") end
kinds["line.folded.gz"] = function() bytes("", function() return block end, " 1\n") end

kinds[name]()
