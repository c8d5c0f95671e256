-- dkjson encodes a document of over 2 MB, and decodes it again.
local inputs = dofile((arg[0]:gsub("[^/]*$", "inputs.lua", 1)))
local json = require "dkjson"

local function assert_same(a, b)
  if type(a) ~= "table" then return assert(a == b) end
  for key, value in pairs(a) do assert_same(value, b[key]) end
  for key in pairs(b) do assert(a[key] ~= nil) end
end

local products = inputs.products(inputs.size * 100)
local text = json.encode(products)
assert_same(products, assert(json.decode(text)))
print(#text)
