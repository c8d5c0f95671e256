-- A metamethod that was found absent is noticed when it is added, by any kind of store.
local probes = {
  __index = function(t) return t.x == "found" and t[1] == "found" end,
  __len = function(t) return #t == "found" end,
  __eq = function(t) return t == {} end,
  __call = function(t) return (pcall(t)) end,
  __add = function(t) return (pcall(function() return t + 1 end)) end,
  __pairs = function(t) return pairs(t) == "found" end,
  __tostring = function(t) return tostring(t) == "found" end,
  __metatable = function(t) return type(getmetatable(t)) == "function" end,
}
local function found() return "found" end

for event, probe in pairs(probes) do
  local by_field = load(("local t, value = ... t.%s = value"):format(event))
  for _, store in ipairs { by_field, by_field, function(t, value) t[event] = value end,
    function(t, value) rawset(t, event, value) end } do
    local events = {}
    local object = setmetatable({}, events)
    for _ = 1, 3 do
      assert(not probe(object) and not probe(object), event)
      store(events, found)
      assert(probe(object) and probe(object), event)
      store(events, nil)
    end
  end
end
