#!/usr/bin/env bash
# Neovim, highlight, and a host of the C++ build of Lua, whose errors are exceptions.
# shellcheck source-path=SCRIPTDIR/..
source "$(dirname "$0")/../harness.sh"
export HOME=$scratch

same_when_profiled nvim --headless --clean \
  -c "lua io.stdout:write(dofile('$here/primes.lua')(40000), ' primes\n')" -c 'lua error "on purpose"' \
  -c 'cquit 3'
expect_text expected '^4203 primes'
expect_text expected 'status 3$'
expect_text run.folded 'is_prime \([^;]*primes.lua:2\) '

cat >plugin.lua <<END
Description = "Counts primes"
function update()
  function Decorate(token) return token .. dofile("$here/primes.lua")(2000) end
end
Plugins = { { Type = "lang", Chunk = update } }
END
echo 'int main(void) { return 1 + 2 + 3; }' >main.c
same_when_profiled highlight --plug-in ./plugin.lua --out-format ansi main.c
expect_text expected '303'
expect_text run.folded 'Decorate .*is_prime \([^;]*primes.lua:2\) '

same_when_profiled "$fixtures/throwing_host" "$here/primes.lua"
expect_text expected '^1000 unwound, 1000 caught, 100 timed out, the same allocator, capped$'
expect_text run.folded 'is_prime \([^;]*primes.lua:2\) '
