local check = require "check"

check.values(0xff, 0x.8p1, 1e2, .5, 3., 0xA.8)(255, 1.0, 100.0, 0.5, 3.0, 10.5)
check.equal(0xffffffffffffffff, -1)
check.equal(9223372036854775808, 2 ^ 63)
check.equal("\65\x42\u{43}\z
             D", "ABCD")
check.equal("\u{7FFFFFFF}", "\xFD\xBF\xBF\xBF\xBF\xBF")
check.equal([==[
a]]b]=]]==], "a]]b]=]")
check.equal(load("return [[\r\na\r\nb\n\rc\rd]]")(), "a\nb\nc\nd")
check.equal(load("--[==[ ]] \n ]==] return 1 -- end")(), 1)
check.equal(load("\r\n\n\r\r\rreturn debug.getinfo(1, 'l').currentline")(), 5)

check.rejects("malformed number near '1e'", "return 1e")
check.rejects("malformed number near '0x'", "return 0x")
check.rejects("unfinished string", "return 'a\nb'")
check.rejects("unfinished long string", "return [[a")
check.rejects("unfinished long comment", "--[[a")
check.rejects("invalid escape sequence", [[return "\q"]])
check.rejects("decimal escape too large", [[return "\256"]])
check.rejects("UTF-8 value too large", [[return "\u{80000000}"]])
