#!/usr/bin/env bash
# Usage: deb.sh BUILD_FOLDER
#
# Makes the Debian package, unpacks it outside the checkout, and uses all that is in it.
build_folder=$(realpath "$1")
source "$(dirname "$0")/../scratch.sh"

cpack --config "$build_folder/CPackConfig.cmake" -B "$scratch" >/dev/null
dpkg-deb --extract perilune_*.deb unpacked
prefix=$scratch/unpacked/usr

step "It declares its libraries, and has no file of another package"
dpkg-deb --field perilune_*.deb Depends >depends
expect_text depends libmimalloc
if grep -E 'lua|-dev' depends; then fail "it depends on too much"; fi
find unpacked ! -type d -printf '/%P\n' | xargs dpkg-query --search >owners 2>/dev/null || true
if grep -v '^perilune:' owners; then fail "these files clash"; fi

step "It would install here, and needs nothing of the checkout"
dpkg-checkbuilddeps -d "$(<depends)" /dev/null
dpkg-deb --control perilune_*.deb control
expect_text control/postinst ldconfig
for file in "$prefix"/bin/* $(find "$prefix" -name 'libperilune.so*'); do
  if readelf --dynamic "$file" | grep -E 'RPATH|RUNPATH'; then fail "$file has a search path"; fi
done
if grep -rIlF -e "$root/" -e "$build_folder/" unpacked; then fail "these name the checkout"; fi

step "The programs work"
echo 'local function busy() return ("x"):rep(10) end for _ = 1, 1000 do busy() end' >app.lua
"$prefix/bin/perilune" --profile-out app.html --profile-out app.plcap app.lua
expect_text app.html 'busy'
"$prefix/bin/perilune-report" app.plcap --view top --weight calls >table
expect_text table '1,?000 .*busy'
LUA_PATH="$prefix/share/lua/5.4/?.lua" lua5.4 -e 'require("perilune.profiler").frame_mark()'

step "The agent works, in each of its three ways"
echo 'local function spin() repeat for _ = 1, 1e6 do end until os.clock() > 0.3 end spin()' >spin.lua
libraries=$(dirname "$(find "$prefix" -name libperilune.so)")
"$prefix/bin/perilune-run" --profile-out run.folded -- lua5.4 spin.lua
expect_text run.folded ';spin '
LUA_CPATH="$libraries/lua/5.4/?.so" PERILUNE_OPTIONS=--profile-out=module.folded \
  lua5.4 -l perilune.agent spin.lua
expect_text module.folded ';spin '
mkdir game
cat >game/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.25)
project(game C)
find_package(perilune 0.1 REQUIRED)
find_package(Lua 5.4 EXACT REQUIRED)
find_library(static_lua liblua5.4.a REQUIRED)
add_executable(game "$root/examples/vendored/game.c")
target_include_directories(game PRIVATE \${LUA_INCLUDE_DIR})
target_link_libraries(game PRIVATE perilune::agent \${static_lua} m)
END
cmake -S game -B game/build -DCMAKE_PREFIX_PATH="$prefix" --log-level=WARNING
cmake --build game/build >/dev/null
game/build/game >game.folded
expect_text game.folded ';collide '

step "The manual pages have every option"
for program in perilune perilune-attach perilune-report perilune-run; do
  sed 's/\\-/-/g' "$prefix/share/man/man1/$program.1" >page
  # Its page leaves the profiling options to that of perilune.
  [[ $program != perilune-run && $program != perilune-attach ]] || sed 's/\\-/-/g' "$prefix/share/man/man1/perilune.1" >>page
  for option in $("$prefix/bin/$program" --help | grep -oE -e '--[a-z][a-z-]+' | sort -u); do
    expect_text page "$option"
  done
done

step "A host builds with pkg-config"
read -ra flags < <(PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name perilune.pc)") \
  pkg-config --cflags --libs perilune)
cc "$here/consumer/host.c" "${flags[@]}" -o host
LD_LIBRARY_PATH=$libraries ./host >report
expect_text report 'greet'

step "The profiler's headers are complete"
headers=$prefix/include/perilune/embedding
find "$headers" -name '*.h' -printf '#include "%P"\n' >headers.cpp
c++ -std=c++20 -fsyntax-only -I"$headers" headers.cpp

step "A project builds with find_package"
cp -R "$here/consumer" .
cmake -S consumer -B consumer/build -DCMAKE_PREFIX_PATH="$prefix" --log-level=WARNING
cmake --build consumer/build >/dev/null
ctest --test-dir consumer/build --output-on-failure --no-tests=error
