-- What the real programs work on: Penlight's sources and generated documents.
local inputs = {}

-- Debian installs luacheck and markdown only for 5.1, though they run on 5.4.
package.path = package.path .. ";/usr/share/lua/5.1/?.lua;/usr/share/lua/5.1/?/init.lua"

inputs.size = tonumber(arg[1]) or 100

-- The first `percent` of Penlight's source files, in order of name.
function inputs.penlight_files(percent)
  local folder = assert(package.searchpath("pl.utils", package.path)):match("^(.*)/")
  local listing, files = assert(io.popen("LC_ALL=C ls " .. folder .. "/*.lua")), {}
  for path in listing:lines() do files[#files + 1] = path end
  listing:close()
  for i = #files, math.ceil(#files * percent / 100) + 1, -1 do files[i] = nil end
  return files
end

function inputs.read(path)
  local file = assert(io.open(path, "rb"))
  local text = file:read("*a")
  file:close()
  return text
end

-- Records for a catalogue, of about 250 bytes each as JSON.
function inputs.products(count)
  local products = {}
  for id = 1, count do
    products[id] = {
      id = id,
      name = "Product " .. id,
      description = ('The "%d" model\tfor caf\195\169s, in stock\n'):format(id % 97),
      price = id % 1000 + 0.25,
      available = id % 3 ~= 0,
      tags = { "tag" .. id % 10, "group" .. id % 37, "all" },
      size = { width = id % 50, height = id % 70, unit = "cm" },
      ratings = { id % 5, id % 4, id % 3, id % 2 },
    }
  end
  return products
end

function inputs.checksum(text)
  local sum = #text
  for i = 1, #text, 101 do sum = (sum * 31 + text:byte(i)) % 1000003 end
  return sum
end

return inputs
