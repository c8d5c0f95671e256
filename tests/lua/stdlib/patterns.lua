local check = require "check"

check.values(("a.b"):find(".", 1, true))(2, 2)
check.values(("abc"):find("", 4))(4, 3)
check.values(("abc"):find("", 5))(nil)
check.values(("f(x)"):find(")"))(4, 4)
check.values((("a"):rep(50) .. "b"):find("aab"))(49, 51)
check.values(("key = value"):find("(%w+)%s*=%s*()", -11))(1, 6, "key", 7)
check.values(("abab"):find("^ab", 3))(3, 4)

check.equal(("  two words "):match("^%s*(.-)%s*$"), "two words")
check.values(("abc"):match("((a)(b?))"))("ab", "a", "b")
check.equal(("f(a(b)c)d"):match("%b()"), "(a(b)c)")
check.equal(("'a' 'b'"):match("%b''"), "'a'")
check.equal(("THE (quick) fox"):match("%f[%l]%a+%f[%A]", 8), "fox")
check.values(([[x = "it's"]]):match("([\"'])(.-)%1"))('"', "it's")
check.values(("aa"):match("()%1"))(nil)
check.equal(("a]-^"):match("[]%-^]+"), "]-^")
check.equal(("b-a"):match("[^a-]+"), "b")
check.equal(("a\0b"):match("[^\0]*%z."), "a\0b")
check.equal(("a$b^*"):match("a$b^%*"), "a$b^*")
check.equal(("*a"):match("*a"), "*a")

local function all(subject, pattern, start)
  local found = {}
  for match in subject:gmatch(pattern, start) do found[#found + 1] = match end
  return table.concat(found, "|")
end
check.equal(all("a,,b", "[^,]*"), "a||b")
check.equal(all("ab", "\n*"), "||")
check.equal(all("one two", "%a+", -2), "wo")
check.equal(all("ab", "", 4), "")
check.equal(("^a^a"):match("^a"), nil)
check.equal(all("^a^a", "^a"), "^a|^a")

check.values(("abc"):gsub("%w*", "-"))("-", 1)
check.values(("abc"):gsub("", "-", 2))("-a-bc", 2)
check.values(("aaa"):gsub("^a", 1))("1aa", 1)
check.values(("ab"):gsub("(a)()", "%2%1%0%%"))("2aa%b", 1)
check.values(("ab"):gsub(".", "%1%1", 0))("ab", 0)
check.values(("abc"):gsub(".", { a = 1.5, b = false }))("1.5bc", 3)
check.values(("abc"):gsub(".", function(c) return c == "b" and c:rep(2000) end))(
  "a" .. ("b"):rep(2000) .. "c", 3)
check.values(string.gsub(12, "x", "y"))("12", 0)
check.fails("invalid capture index %2", string.gsub, "a", "a", "%2")
check.fails("invalid use of '%' in replacement string", string.gsub, "a", "a", "%")
check.fails("invalid replacement value (a table)", string.gsub, "a", "a", { a = {} })
check.fails("string/function/table expected, got no value", string.gsub, "a", "b")

-- A fault is an error only if matching reaches it.
for pattern, message in pairs {
  ["a%"] = "malformed pattern (ends with '%')",
  ["a[b"] = "malformed pattern (missing ']')",
  ["a[%]"] = "malformed pattern (missing ']')",
  ["a%b("] = "malformed pattern (missing arguments to '%b')",
  ["a%fb"] = "missing '[' after '%f' in pattern",
  ["(a%1)"] = "invalid capture index %1",
  ["a%0"] = "invalid capture index %0",
  ["a)"] = "invalid pattern capture",
  ["(a"] = "unfinished capture",
  ["a" .. ("()"):rep(33)] = "too many captures",
} do
  check.fails(message, string.match, "a", pattern)
  check.values(string.match("b", pattern))(nil)
end
check.equal(select("#", ("a"):match(("()"):rep(32))), 32)
check.equal(#("a"):rep(150):match((".?"):rep(150)), 150)
check.fails("pattern too complex", string.match, ("a"):rep(300), (".?"):rep(300))
