# shellcheck shell=bash disable=SC2154
# Builds Perilune so that it needs nothing but glibc 2.34. Source it after setup.sh.
#
# Debian's compiler links against a newer glibc, and its static abseil can't go into a shared
# library. So the compiler, glibc, abseil, zlib and cpp-httplib come from conda-forge. Libraries that
# are only headers are Debian's.

oldest_glibc=2.34
architecture=$(uname -m)
toolchain=$root/.tools/portable-compiler
static_libraries=$root/.tools/portable-libraries

install_portable_tools() {
  [[ ! -d $toolchain || ! -d $static_libraries/licences ]] || return 0
  command -v micromamba >/dev/null ||
    fail "the portable archive's compiler comes from conda-forge: install micromamba"
  step "Installing the portable build's compiler and libraries from conda-forge"
  local create=(micromamba create --yes --quiet --channel conda-forge --prefix) package unpacked
  local platform=linux-${architecture/x86_/}
  "${create[@]}" "$toolchain" "gxx_impl_$platform=12.4.0" "sysroot_$platform=$oldest_glibc"
  # It would make every program look for libraries in the toolchain's folder.
  rm "$toolchain"/lib/gcc/*/*/specs
  "${create[@]}" "$static_libraries" --no-deps \
    libabseil-static=20220623.0 cpp-httplib=0.43.2 zlib=1.3
  mkdir "$static_libraries/licences.part"
  for package in libabseil-static cpp-httplib zlib; do
    unpacked=$(jq -r .extracted_package_dir "$static_libraries/conda-meta/$package"-[0-9]*.json)
    cp "$unpacked/info/licenses/LICENSE" "$static_libraries/licences.part/$package"
  done
  mv "$static_libraries/licences.part" "$static_libraries/licences"
}

# configure_portable FOLDER CMAKE_OPTION...
configure_portable() {
  local compiler=$toolchain/bin/$architecture-conda-linux-gnu licences=$static_libraries/licences
  configure "$@" -DPERILUNE_PORTABLE=ON -DPERILUNE_BUILD_TESTS=OFF \
    -DCMAKE_C_COMPILER="$compiler-gcc" -DCMAKE_CXX_COMPILER="$compiler-g++" \
    -DCMAKE_CXX_FLAGS="-idirafter /usr/include -idirafter /usr/include/$architecture-linux-gnu" \
    -DCMAKE_LIBRARY_ARCHITECTURE="$architecture-linux-gnu" \
    -DCMAKE_PREFIX_PATH="$static_libraries" -DCMAKE_INSTALL_LIBDIR=lib \
    -DPERILUNE_NOTICE_abseil="$licences/libabseil-static" \
    -DPERILUNE_NOTICE_cpp-httplib="$licences/cpp-httplib" -DPERILUNE_NOTICE_zlib="$licences/zlib" \
    -DPERILUNE_NOTICE_gcc-runtime="$toolchain/share/licenses/gcc/RUNTIME.LIBRARY.EXCEPTION"
}

# check_portable FOLDER: fails unless each program and library in it needs only an old enough glibc
# and the folder's own libraries, and unless Perilune's libraries export only their API.
check_portable() {
  local file library newest
  while IFS= read -r -d '' file; do
    [[ $(file --brief "$file") == ELF* ]] || continue
    for library in $(objdump --private-headers "$file" | awk '$1 == "NEEDED" { print $2 }'); do
      [[ $library =~ ^(libc|libm|ld-linux.*)\.so || $(find "$1" -name "$library") ]] ||
        fail "$file needs $library"
    done
    newest=$({ echo "$oldest_glibc" && objdump --private-headers "$file" |
      sed -n 's/.* GLIBC_//p'; } | sort --version-sort | tail -n 1)
    [[ $newest == "$oldest_glibc" ]] || fail "$file needs glibc $newest"
    [[ $file != *.so* || $file == */libmimalloc* ]] && continue
    if nm --dynamic --defined-only "$file" |
      grep -vE ' (LUA_5.4$|lua_|luaL_|luaopen_|perilune_|_exit$|_Exit$)'; then
      fail "$file exports these"
    fi
  done < <(find "$1" -type f -print0)
}
