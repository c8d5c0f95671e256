local function expect(text, _, message) assert(message:find(text, 1, true), message) end

expect("field 'absent'", pcall(function() return ({}).absent.x end))
expect("bad argument #1", pcall(string.rep))
expect("stack traceback", xpcall(error, debug.traceback, "message"))
expect("second", pcall(function()
  local _ <close> = setmetatable({}, { __close = function() error("second") end })
  error({})
end))
assert(debug.getinfo(1, "SlnfL").activelines)
return "done"
