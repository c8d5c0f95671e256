#!/usr/bin/env bash
# On a real program, the agent's rows have the names and the counts of calls that our VM's have.
source "$(dirname "$0")/harness.sh"
export LUA_PATH=";;/usr/share/lua/5.1/?.lua;/usr/share/lua/5.1/?/init.lua"

cat >rows.lua <<'END'
for _, row in ipairs(require("perilune.capture").open(arg[1]):report().functions) do
  if row.calls > 0 and row.source:find "%.lua$" then print(row.source, row.line, row.name, row.calls) end
end
END
cat >forms.lua <<'END'
local M, list = { inner = {} }, { {} }
function M.plain() end
function M.inner:method(_) end
M["quoted"] = function() end
list[1].last = function() end
local first, second = function() end,
  function() end
M.a, M.b = #list + 1, function()
end
local fields = { name = function() end,
  ["key"] = function() end,
  function() end }
local either = first and function() end
local wrapped = (function() end)
local text = [[ function fake() ]] .. "end \" function" --[==[ function fake() ]] ]==]
local kept <const> = function() return text end
local function twice() end local function again(_) end
for _, f in ipairs { M.plain, M.inner.method, M.quoted, list[1].last, first, second, M.b, fields.name,
  fields.key, fields[1], either, wrapped, kept, twice, again } do f() end
END
sed 's/$/\r/; 1s/^/\xef\xbb\xbf/' forms.lua >windows.lua

compare() {
  perilune --profile-out ours.plcap "$@" >/dev/null
  perilune-run --profile=count --profile-out stock.plcap lua5.4 "$@" >/dev/null
  for vm in ours stock; do perilune rows.lua $vm.plcap | sort >$vm; done
  expect_same ours stock
}
compare forms.lua
expect_text stock 'M.inner:method'
perilune-report stock.plcap >summary
expect_text summary 'counting slows each call'
compare windows.lua
compare -e 'local parser, decoder = require "luacheck.parser", require "luacheck.decoder"
  parser.parse(decoder.decode(io.open "/usr/share/lua/5.1/pl/xml.lua":read "a"))'
(($(wc -l <stock) > 50)) || fail "too few rows were compared"

# Closures of one C function have a row each if tables name them, and otherwise share one.
cat >bindings.lua <<'END'
local bind = require("native_module").bind
game = { move = bind(1), jump = bind(2) }
for i = 1, 7 do (i <= 3 and game.move or game.jump)() end
for _ = 1, 50 do for _ in ("a b"):gmatch "%a" do bind(0)() end end
END
cat >c_rows.lua <<'END'
for _, row in ipairs(require("perilune.capture").open(arg[1]):report().functions) do
  if row.calls > 0 and row.source == "[C]" then print(row.name .. " " .. row.calls) end
end
END
export LUA_CPATH="$fixtures/?.so"
for command in 'perilune --profile=count' 'perilune --profile=trace' 'perilune-run --profile=count'; do
  read -ra words <<<"$command --profile-out=bound.plcap"
  [[ ${words[0]} == perilune ]] || words+=(lua5.4)
  "${words[@]}" bindings.lua
  perilune c_rows.lua bound.plcap >bound
  for row in 'game.move 3' 'game.jump 4' '<anonymous in native_module.so> 100' 'string.gmatch iterator 150'; do
    expect_text bound "^$row\$"
  done
done
