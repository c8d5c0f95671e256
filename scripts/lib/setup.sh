# shellcheck shell=bash
# What every script shares: the project's root, package installation and building.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
jobs=${PERILUNE_JOBS:-$(getconf _NPROCESSORS_ONLN)}
cached=$root/scripts/lib/compile-cached

step() { printf '\n== %s\n' "$*" >&2; }

fail() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

# Prints the comment that opens the running script.
usage() { sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"; }

packages_of() {
  awk -v groups=" $* " 'index(groups, " " $1 " ") && NF { for (i = 2; i <= NF; i++) print $i }' \
    "$root/scripts/lib/packages.txt" | sort -u
}

is_debian_12() { grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release; }

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# install_packages GROUP...: installs what is missing, where there is apt. Other systems may have the
# same software under other names, so what can't be installed is named, and the build gets its chance.
install_packages() {
  local package missing=() available=() unavailable=()
  for package in $(packages_of "$@"); do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]})) || return 0

  if command -v apt-get >/dev/null; then
    ((EUID == 0)) || command -v sudo >/dev/null || fail "as root, run: apt-get install ${missing[*]}"
    as_root apt-get update -qq
  fi
  for package in "${missing[@]}"; do
    if [[ $(LC_ALL=C apt-cache policy "$package" 2>/dev/null) =~ Candidate:\ [0-9] ]]; then
      available+=("$package")
    else
      unavailable+=("$package")
    fi
  done
  if ((${#unavailable[@]})); then
    echo "If a later step fails, install your system's equivalents of these Debian packages:" >&2
    echo "${unavailable[*]}" >&2
  fi
  ((${#available[@]})) || return 0
  step "Installing ${available[*]}"
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${available[@]}" >/dev/null
}

# The JavaScript linters, and the browser driver and readers that tests use. Building needs none.
install_node_modules() {
  command -v npm >/dev/null || install_packages node
  [[ $root/node_modules/.package-lock.json -nt $root/package-lock.json ]] && return
  step "Installing the packages in package-lock.json"
  (cd "$root" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error >/dev/null)
}

# Debian 12 has no Lua 5.5. Without micromamba, the agent's tests on it are skipped.
install_lua_55() {
  [[ ! -x $root/.tools/lua-5.5/bin/lua ]] && command -v micromamba >/dev/null || return 0
  step "Installing Lua 5.5 from conda-forge"
  micromamba create --yes --quiet --prefix "$root/.tools/lua-5.5" --channel conda-forge lua=5.5.0
}

# Debian's is too old to skip library headers, and so takes twice as long.
install_clang_tidy() {
  [[ ! -x $root/.tools/clang-tidy/bin/clang-tidy ]] || return 0
  command -v micromamba >/dev/null || fail "clang-tidy comes from conda-forge: install micromamba"
  step "Installing clang-tidy from conda-forge"
  micromamba create --yes --quiet --prefix "$root/.tools/clang-tidy" --channel conda-forge \
    clang-tools=22.1.0 clang-22
}

# Installing these would remove the package `luajit`, so they are unpacked in a folder of their own.
unpack_nginx_lua() {
  local folder=$root/.tools/nginx-lua package
  [[ ! -d $folder ]] && is_debian_12 || return 0
  step "Unpacking nginx's Lua module"
  as_root apt-get update -qq
  mkdir -p "$folder.part"
  (cd "$folder.part" && packages_of nginx-lua | xargs apt-get download -qq)
  for package in "$folder.part"/*.deb; do dpkg-deb --extract "$package" "$folder.part"; done
  mv "$folder.part" "$folder"
}

# configure FOLDER CMAKE_OPTION...: a folder that was configured by hand keeps its generator.
# PERILUNE_WERROR=ON in the environment makes warnings errors.
configure() {
  local folder=$1 fresh=()
  shift
  if [[ ! -e $folder/CMakeCache.txt ]]; then
    if command -v ninja >/dev/null; then fresh+=(-G Ninja); fi
    if [[ $folder == "$root/build" ]]; then fresh+=(-DCMAKE_CXX_COMPILER_LAUNCHER="$cached"); fi
  fi
  cmake -S "$root" -B "$folder" --log-level=WARNING "${fresh[@]}" \
    -DCMAKE_COMPILE_WARNING_AS_ERROR="${PERILUNE_WERROR:-OFF}" "$@"
}

# build FOLDER [TARGET...]
build() {
  local folder=$1
  shift
  cmake --build "$folder" --parallel "$jobs" --target "${@:-all}"
}

# snapshot_working_tree REPOSITORY: makes a bare git repository whose `main` is the working tree.
snapshot_working_tree() {
  local git=(git --git-dir="$PWD/$1" --work-tree="$root" -c user.name=test -c user.email=test
    -c commit.gpgsign=false)
  git init --quiet --bare --initial-branch=main "$1"
  "${git[@]}" add --all "$root"
  "${git[@]}" commit --quiet --no-verify --message snapshot
}
