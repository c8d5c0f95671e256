-- Compiled patterns are cached, which must never show.
local check = require "check"

local function crowd_cache(count)
  for i = 1, count do check.equal(("<" .. i .. ">"):match("^<(" .. i .. ")>$"), tostring(i)) end
end

-- The pattern in use is dropped while its callback runs, or between iterations.
check.equal(("a1b2"):gsub("%a(%d)", function(digit)
  crowd_cache(check.size(600))
  return digit + 1
end), "23")
local words = ("one two"):gmatch("%a+")
check.equal(words(), "one")
crowd_cache(check.size(600))
check.equal(words(), "two")

-- A new pattern at the address of a collected one is not mistaken for it.
for i = 1, 20 do
  local padding = ("x"):rep(i % 2 * 50)
  check.equal((padding .. i):match(padding .. "[" .. i .. "]+"), padding .. i)
  collectgarbage()
end

-- Classes follow the locale, where the system has one that differs.
assert(not ("\xE9"):find("%a"))
for _, locale in ipairs { "en_US.ISO-8859-1", "pt_BR.ISO-8859-1", "de_DE.ISO-8859-1" } do
  if os.setlocale(locale, "ctype") then
    check.values(("\xE9"):match("%a"), ("\xE9"):upper())("\xE9", "\xC9")
    os.setlocale("C")
  end
end
check.values(("\xE9"):match("%a"), ("\xE9"):upper())(nil, "\xE9")
