rockspec_format = "3.0"
package = "perilune"
version = "0.1.0-1"
source = { url = "perilune-0.1.0.tar.gz", dir = "perilune-0.1.0" }
description = {
  summary = "A profiler for Lua 5.1 to 5.5 and LuaJIT",
  detailed = [[
    Reports time and allocations by function, stack and line. Installs the modules perilune.profiler,
    perilune.agent and perilune.capture, and the command perilune-report.
  ]],
  license = "MIT",
  labels = { "debug", "profiling" },
}
supported_platforms = { "linux" }
dependencies = { "lua >= 5.1, < 5.6" }
-- LuaRocks' own `cmake` type would compile on one processor, and install the whole project.
build = {
  type = "command",
  build_command = "cmake -S . -B build.luarocks -DPERILUNE_BUILD_VM=OFF"
    .. " && cmake --build build.luarocks --parallel `getconf _NPROCESSORS_ONLN`"
    .. " --target perilune_agent_library perilune-report",
  install_command = 'cmake --install build.luarocks --component rock --strip --prefix "$(PREFIX)"',
  copy_directories = {},
}
