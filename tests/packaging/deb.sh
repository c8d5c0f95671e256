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

step "The manual pages have every option"
for program in perilune perilune-report; do
  sed 's/\\-/-/g' "$prefix/share/man/man1/$program.1" >page
  for option in $("$prefix/bin/$program" --help | grep -oE -e '--[a-z][a-z-]+' | sort -u); do
    expect_text page "$option"
  done
done

step "A host builds with pkg-config"
read -ra flags < <(PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name perilune.pc)") \
  pkg-config --cflags --libs perilune)
cc "$here/consumer/host.c" "${flags[@]}" -o host
LD_LIBRARY_PATH=$(dirname "$(find "$prefix" -name libperilune.so)") ./host >report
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
