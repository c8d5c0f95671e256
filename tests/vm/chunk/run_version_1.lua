-- A chunk dumped in format version 1 must always run, and give what its source gives.
local folder = ...
local stored = assert(loadfile(folder .. "/version_1.chunk", "b"))(30)
local compiled = assert(loadfile(folder .. "/version_1.lua", "t"))(30)

assert(stored[1] == 130 and stored[2] == "closed" and stored.n == compiled.n)
for i = 1, stored.n do assert(stored[i] == compiled[i], i) end
