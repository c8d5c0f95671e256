-- Usage: INTERPRETER main.lua run|source FIRST LAST [portable]
--
-- Prints the log, or the source, of the program of each seed from FIRST to LAST. Every line of a
-- log starts with its seed. `portable` avoids what Lua 5.4.4 gets wrong.
package.path = arg[0]:gsub("[^/]*$", "?.lua", 1)
local generate = require "generator"
local new_environment = require "environment"

local action, first, last = arg[1], math.tointeger(arg[2]), math.tointeger(arg[3])
local is_portable = arg[4] == "portable"
for seed = first, last do
  local source = generate(seed, is_portable)
  if action == "source" then
    print(source)
  else
    local globals, lines = new_environment(is_portable)
    globals.try(assert(load(source, "=program " .. seed, "t", globals)), seed, nil, "x")
    io.write(seed, ": ", table.concat(lines, "\n" .. seed .. ": "), "\n")
  end
end
