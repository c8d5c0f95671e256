local check = require "check"

check.fails("bad argument #1 to 'rep' (string expected, got no value)", function() string.rep() end)
check.fails("bad argument #1 to 'string.rep' (string expected, got nil)", string.rep, nil)
check.fails("bad argument #1 to 'rep' (number expected, got table)", function() ("x"):rep({}) end)
check.fails("calling 'rep' on bad self (string expected, got table)", function()
  ({ rep = string.rep }):rep(1)
end)
check.fails("(number has no integer representation)", string.rep, "x", 1.5)
check.fails("(number expected, got string)", string.rep, "x", "many")
check.fails("(number expected, got FILE*)", math.sin, io.stdout)
check.fails("(number expected, got light userdata)", math.sin, debug.upvalueid(check.equal, 1))
check.fails("bad argument #1 to '?' (FILE* expected, got no value)", io.stdout.seek)
check.equal(string.rep(12, "2.0"), "1212")
