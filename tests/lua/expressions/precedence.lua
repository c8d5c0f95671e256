local check = require "check"

local two, three = 2, 3
check.equal(-two ^ two, -4.0)
check.equal(two ^ three ^ two, 512.0)
check.equal(two ^ -1, 0.5)
check.equal(10 - three - two, 5)
check.equal(1 + two * three % 4, 3)
check.equal(1 .. two + three, "15")
check.equal(1 << two + 1, 8)
check.equal(1 | two & three ~ 8, 11)
check.equal(two < three == true, true)
check.equal(not two == three, false)
check.equal(#"abc" + 1, 4)
check.equal(- -two, 2)
check.equal(~~three, 3)
