-- A function is named by its definition, whatever its callers call it.
local check = require "check"
local profiler = require "perilune.profiler"

local A, B = {}, {}
function A:run() return self end
function B:run() return self end
local twins = { function() end, function() end }
local jobs = { run = function() end }
local function f() end
local strsub = string.sub
_G.alias, string.sub = string.sub, nil  -- luacheck: ignore 122

profiler.start()
A:run() B:run() B:run()
twins[1]() twins[2]() twins[2]() jobs.run();
(f or A.run)()
strsub("text", 2)
io.stdout:write ""
for _ in ("a"):gmatch "." do end
load("local function loaded() end\n" .. ("-- filler\n"):rep(100) .. "loaded()")()
load("return 1", "=same")()
load("return {}", "=same")()
collectgarbage()
profiler.stop()
string.sub = strsub  -- luacheck: ignore 122

local calls, sources = {}, {}
for _, record in ipairs(profiler.report().functions) do
  local key = record.source == "same" and "same" or record.name
  calls[key] = calls[key] or {}
  table.insert(calls[key], record.calls)
  table.sort(calls[key])
  sources[key] = record.source
end
for name, expected in pairs {
  ["A:run"] = "1", ["B:run"] = "2", ["<anonymous>"] = "1 2", run = "1", f = "1", loaded = "1",
  ["string.sub"] = "1", ["file:write"] = "1", ["string.gmatch iterator"] = "2", same = "1 1",
} do
  check.equal(name .. " " .. table.concat(calls[name] or {}, " "), name .. " " .. expected)
end
check.equal(sources.loaded, '[string "local function loaded() end..."]')
