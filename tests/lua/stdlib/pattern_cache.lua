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

-- A full cache leaves most patterns to be read while they are matched, with the same results. Each
-- of these is new, by a number that it skips.
local serial = 0
local function unseen(pattern)
  serial = serial + 1
  return pattern .. "[" .. serial .. "]-"
end
crowd_cache(check.size(3000))
for _ = 1, check.size(100, 3) do
  check.values(("key = value"):find(unseen "(%w+)%s*=%s*()(%a+)"))(1, 11, "key", 7, "value")
  check.values(("f(a(b))"):match(unseen "^(.-)(%b())"))("f", "(a(b))")
  check.values(("abab"):gsub(unseen "a?", "-"))("-b-b-", 3)
  check.equal(("^a"):gmatch(unseen "^a")(), "^a")
  check.equal(("THE (quick) fox"):match(unseen "%f[%l](%a)%a-k"), "q")
  check.equal(("b"):match(unseen "a" .. "["), nil)
  check.fails("missing ']'", string.match, "a", unseen "a" .. "[")
  check.fails("unfinished capture", string.match, "a", unseen "(a")
  -- More steps than are read that way.
  for _, count in ipairs { 61, 62, 63, 150 } do
    check.equal(("a"):rep(count):match(unseen(("%a"):rep(count))), ("a"):rep(count))
    check.equal(("a"):rep(count):match(unseen(("%a"):rep(count) .. "b")), nil)
  end
end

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
