-- ldoc writes the HTML manual of Penlight.
local inputs = dofile((arg[0]:gsub("[^/]*$", "inputs.lua", 1)))
local dir, path = require "pl.dir", require "pl.path"

local folder = os.tmpname()
os.remove(folder)
dir.makepath(folder .. "/pl")
for _, file in ipairs(inputs.penlight_files(inputs.size)) do
  assert(require("pl.utils").writefile(folder .. "/pl/" .. path.basename(file), inputs.read(file)))
end

rawset(_G, "arg", { [0] = "/usr/bin/ldoc", "--quiet", "--testing", "--dir", folder .. "/html",
  folder .. "/pl" })
dofile(arg[0])

local pages, bytes = dir.getallfiles(folder .. "/html"), 0
for _, page in ipairs(pages) do bytes = bytes + path.getsize(page) end
dir.rmtree(folder)
print(#pages, bytes)
