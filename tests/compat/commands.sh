#!/usr/bin/env bash
# The luacheck, busted, ldoc and luarocks commands give the same output as on stock Lua.
source "$(dirname "$0")/harness.sh"

penlight=/usr/share/lua/5.4/pl
export HOME=$scratch

compare_with_stock "off count" /usr/bin/luacheck --no-color --no-config --std lua51 \
  $penlight/{compat,utils,xml}.lua
expect_text expected '^Total: [1-9][0-9]* warnings / 0 errors in 3 files'

compare_with_stock "off count" /usr/bin/busted --output TAP "$here/programs/stack_spec.lua"
expect_text expected '^ok 5 '
expect_text expected '^not ok 6 '

ldoc() { "$1" /usr/bin/ldoc --quiet --testing --dir "$2" sources; }
mkdir sources
cp $penlight/{List,class,stringx,tablex}.lua sources
ldoc lua5.4 stock-manual 2>/dev/null
ldoc "$perilune" manual 2>/dev/null
expect_same stock-manual manual
expect_text manual/modules/pl.stringx.html splitlines

cp "$here"/programs/sample-1.0-1.rockspec .
echo 'return {}' >sample.lua
/usr/bin/lua5.4 /usr/bin/luarocks --tree rocks make --deps-mode none >installation 2>&1
# luarocks looks for a program named lua5.4 in the running interpreter's folder.
mkdir bin
ln -s "$perilune" bin/lua5.4
perilune=$scratch/bin/lua5.4
compare_with_stock "off count" /usr/bin/luarocks --tree rocks list
expect_text expected '1\.0-1 \(installed\)'
