-- Penlight compiles templates, and renders pages with them.
local inputs = dofile((arg[0]:gsub("[^/]*$", "inputs.lua", 1)))
local List, stringx = require "pl.List", require "pl.stringx"
local template, Template = require "pl.template", require("pl.text").Template

local page = [[
<h1>$(title)</h1>
<table>
# for i, product in ipairs(products) do
  <tr class="$(i % 2 == 0 and 'even' or 'odd')">
    <td>$(product.id)</td><td>$(stringx.title(product.name))</td>
#   if product.available then
    <td>$(("%.2f"):format(product.price))</td>
#   else
    <td>sold out</td>
#   end
    <td>$(List(product.tags):map(string.upper):join(", "))</td>
    <td>$(size:substitute(product.size))</td>
    <td>$(stringx.shorten(stringx.strip(product.description), 24))</td>
  </tr>
# end
</table>
]]

local environment = { products = inputs.products(25), ipairs = ipairs, string = string, List = List,
  stringx = stringx, size = Template("${width} x ${height} $unit") }
local total = 0
for number = 1, inputs.size * 12 do
  environment.title = "Page " .. number
  total = total + inputs.checksum(assert(template.substitute(page, environment)))
end
print(total)
