-- markdown.lua turns a manual into HTML.
local inputs = dofile((arg[0]:gsub("[^/]*$", "inputs.lua", 1)))
-- It was written for 5.1, where `setfenv` only keeps its functions out of the globals. It runs as
-- a command if it sees arguments.
rawset(_G, "setfenv", function() end)
rawset(_G, "unpack", rawget(_G, "unpack") or table.unpack)
rawset(_G, "arg", nil)
local markdown = require "markdown"

local section = [[
Chapter @
=========

Some *emphasis*, some **strong text** and `code @`, with an [inline link](guide/@.html "Title")
and a [reference][ref@]. Characters such as & and < are escaped, and \*this\* is literal.

## Steps

1. Install the package
2. Run it with *option @*
    * first detail
    * second detail

> A quotation that goes on
> for two lines.

    local value = compute(@)
    print(value < 10)

![A picture](images/@.png)

* * *

[ref@]: reference/@.html

]]

local total = 0
for page = 1, math.ceil(inputs.size * 0.6) do
  local sections = {}
  for i = 1, 8 do sections[i] = section:gsub("@", page * 8 + i) end
  total = total + inputs.checksum(markdown(table.concat(sections)))
end
print(total)
