-- luacheck checks Penlight's sources, and prints the warnings.
local inputs = dofile((arg[0]:gsub("[^/]*$", "inputs.lua", 1)))
local luacheck = require "luacheck"

local files, sources = inputs.penlight_files(inputs.size), {}
for i, path in ipairs(files) do sources[i] = inputs.read(path) end

local report = luacheck.check_strings(sources, { std = "lua51" })
for i, warnings in ipairs(report) do
  for _, warning in ipairs(warnings) do
    print(("%s:%d:%d: %s"):format(files[i]:match("[^/]*$"), warning.line, warning.column,
      luacheck.get_message(warning)))
  end
end
print(("%d warnings in %d files"):format(report.warnings, #files))
