local lfs = require "lfs"

assert(lfs.mkdir("folder"))
for _, name in ipairs { "b", "a" } do
  local file <close> = assert(io.open("folder/" .. name, "w"))
  assert(lfs.lock(file, "w"))
  file:write(name:rep(10))
end
local names = {}
for name in lfs.dir("folder") do names[#names + 1] = name end
table.sort(names)
print(table.concat(names, " "), lfs.attributes("folder/a").size, lfs.attributes("folder", "mode"))
print(lfs.rmdir("folder"))
assert(os.remove("folder/a") and os.remove("folder/b") and lfs.rmdir("folder"))
print(pcall(lfs.dir, "folder"))
