-- A planted leak is the first holder in a heap snapshot, however it is held.
local t = require "support"
local profiler = t.profiler

local function fill(list)
  for i = 1, 5000 do list[i] = { id = i, name = "item number " .. i } end
  return list
end

local function expect_first(path)
  profiler.start { mode = "sample", heap_snapshot = true }
  profiler.stop()
  local first = profiler.report().retainers[1]
  t.equal(first.path, path)
  assert(first.retained_count >= 10000 and first.retained_bytes > 5000 * 80, first.retained_count)
  assert(first.self_bytes < first.retained_bytes / 2)
end

-- Each returns the leak's path. All that they make hangs from `app`, a module or the registry.
local leaks = {
  function(app)
    app.topics = { saved = fill {}, closed = {} }
    return "app.topics.saved"
  end,
  function()
    local cache = fill {}
    package.loaded.store = { count = function() return #cache end }
    return "store.count -> upvalue cache"
  end,
  function(app)
    local seen = fill {}
    app.callbacks = { function() end, function() return seen end }
    return "app.callbacks[2] -> upvalue seen"
  end,
  function(app)
    app.worker = coroutine.create(function()
      local backlog = fill {}
      coroutine.yield()
      return backlog
    end)
    coroutine.resume(app.worker)
    return "app.worker -> local backlog"
  end,
  function(app)
    app.members = {}
    for _, item in ipairs(fill {}) do app.members[item] = true end
    return "app.members"
  end,
  function(app)
    app.owner = {}
    app.extras = setmetatable({ [app.owner] = fill {} }, { __mode = "k" })
    -- Before 5.2 a weak-keyed table holds its values itself, but the path is the same.
    return t.version > 5.1 and "app.extras[app.owner]" or "app.extras[table]"
  end,
  function()
    debug.getregistry()[1000] = fill {}
    return "registry[1000]"
  end,
  function(app)
    app.watched = setmetatable({ fill {}, fill {} }, { __mode = "v" })
    app.kept = fill {}
    app.watched[3] = app.kept
    return "app.kept"
  end,
  function(app)
    for i = 1, 10000 do app.last = { before = app.last, name = "link number " .. i } end
    return "app.last"
  end,
  function(app)
    app.by_id, app.in_order = fill {}, {}
    for i, item in ipairs(app.by_id) do app.in_order[i] = item end
    return "app.by_id and app.in_order"
  end,
}

for _, plant in ipairs(leaks) do
  rawset(_G, "app", {})
  expect_first(plant(rawget(_G, "app")))
  package.loaded.store, debug.getregistry()[1000] = nil, nil
end

-- It needs no profile, runs no metamethod, and reports what it can't do.
local function trap() error "a metamethod ran" end
local traps = {}
for name in ("index newindex len pairs tostring eq call"):gmatch "%a+" do
  traps["__" .. name] = trap
end
rawset(_G, "app", setmetatable({ [setmetatable({}, traps)] = fill {} }, traps))
t.equal(profiler.heap_snapshot "heap.txt", true)
t.contains(assert(io.open "heap.txt"):read "*a", "app[")
for path, cause in pairs { ["missing/heap.plcap"] = "No such file", ["heap.svg"] = ".plcap" } do
  local done, message = profiler.heap_snapshot(path)
  t.equal(done, nil)
  t.contains(message, cause)
end
