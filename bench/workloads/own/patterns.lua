-- Parsing a web server's log with find, match, gmatch and gsub.
local size = tonumber(arg[1]) or 100

local methods, lines = { "GET", "POST", "PUT" }, {}
for i = 1, 500 do
  lines[i] = ('  10.%d.%d.%d - user%d [12/Mar/2024:%02d:%02d:07 +0000] "%s /shop/item/%d?q=' ..
    'red%%20shoes&page=%d HTTP/1.1" %d %d "Agent/5.0 (X11; <Linux> (x86_64))" '):format(i % 256,
    i * 7 % 256, i * 13 % 256, i % 40, i % 24, i % 60, methods[i % 3 + 1], i * 31, i % 9,
    i % 11 == 0 and 404 or 200, i * 37)
end
local log = table.concat(lines, "\n")
local entities = { ["<"] = "&lt;", [">"] = "&gt;", ["&"] = "&amp;", ['"'] = "&quot;" }
local function unescape(hex) return string.char(tonumber(hex, 16)) end

local total = 0
for _ = 1, size do
  for padded in log:gmatch("[^\n]+") do
    local line = padded:match("^%s*(.-)%s*$")
    local host, time, url, status = line:match('^([%d.]+) %S+ %w+ %[(.-)%] "%u+ (%S+) [^"]*" (%d+)')
    total = total + #host + #time + tonumber(status) + #line:match("%b()")
    for key, value in url:gmatch("(%w+)=([^&]*)") do
      total = total + #key + #value:gsub("%%(%x%x)", unescape)
    end
    if line:find("page=3", 1, true) then total = total + line:find("%f[%a]Linux") end
  end
  total = total + #log:gsub('[<>&"]', entities) + select(2, log:gsub("%s+", " "))
end
print(total)
