local check = require "check"

check.rejects(":1: unexpected symbol near '='", "x = = 1")
check.rejects(":3: 'end' expected (to close 'if' at line 1) near <eof>", "if x then\n\n")
check.rejects("syntax error near <eof>", "x")
check.rejects("<eof> expected near 'x'", "return 1; x = 1")
check.rejects("cannot use '...' outside a vararg function", "function f() return ... end")
check.rejects("break outside loop at line 1", "break")
check.rejects("no visible label 'a' for <goto> at line 1", "do ::a:: end goto a")
check.rejects("label 'a' already defined on line 1", "::a:: do ::a:: end")
check.rejects("jumps into the scope of local 'x'", "goto a; local x; ::a:: print(x)")
check.rejects("attempt to assign to const variable 'x'", "local x <const> = 1; x = 2")
check.rejects("attempt to assign to const variable 'x'",
  "local x <close> = nil; return function() x = 2 end")
check.rejects("unknown attribute 'other'", "local x <other> = 1")
check.rejects("multiple to-be-closed variables in local list", "local a <close>, b <close>")
