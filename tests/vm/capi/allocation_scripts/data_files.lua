local source = "return { {" .. ("false,"):rep(20001) .. "}, { name = 'a', { 1 }, " ..
  "[true] = { x = '" .. ("long"):rep(200) .. "' } }, { [1] = {}, [10] = {} } }"
local chunk, message = load(source)
if not chunk then error(message, 0) end
local data = chunk()
assert(#data[1] == 20001 and data[2].name == "a" and #data[2][true].x == 800 and data[3][10])
return "done"
