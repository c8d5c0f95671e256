local check = require "check"

local function write(path, text) assert(assert(io.open(path, "w")):write(text)):close() end

package.path, package.cpath = "./?.lua;./?/init.lua", "./?.so"
write("named.lua", "return table.concat({ ... }, ' ')")
check.values(require "named")("named ./named.lua", "./named.lua")
check.values(require "named")("named ./named.lua")

write("silent.lua", "")
check.equal(require "silent", true)
write("registered.lua", "package.loaded[...] = 5")
check.equal(require "registered", 5)
write("broken.lua", "return return")
check.fails("error loading module 'broken' from file './broken.lua':\n\t", require, "broken")
write("fake.so", "not a library")
check.fails("error loading module 'fake.part' from file './fake.so':\n\t", require, "fake.part")
check.equal(select(3, package.loadlib("./fake.so", "open")), "open")
check.equal(select(3, package.loadlib("libm.so.6", "no_such_function")), "init")

package.preload.early = function(name) return name .. "!" end
check.values(require "early")("early!", ":preload:")

check.values(pcall(require, "a.b"))(false, [[
module 'a.b' not found:
	no field package.preload['a.b']
	no file './a/b.lua'
	no file './a/b/init.lua'
	no file './a/b.so'
	no file './a.so']])

check.equal(package.searchpath("na-med", "x;?.lua", "-", ""), "named.lua")
check.values(package.searchpath("a.b", "?;;?-?", ""))(nil,
  "no file 'a.b'\n\tno file ''\n\tno file 'a.b-a.b'")
check.equal(package.config, "/\n;\n?\n!\n-\n")

table.insert(package.searchers, 1, function(name) return tostring, name end)
check.values(require "anything")("anything", "anything")
package.searchers = nil
check.fails("'package.searchers' must be a table", require, "other")
