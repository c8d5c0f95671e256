local check = require "check"

check.equal(os.date("!%Y-%m-%d %H:%M:%S %Ey %%\0", 86399), "1970-01-01 23:59:59 70 %\0")
local date = os.date("!*t", 31 * 86400)
check.values(date.year, date.month, date.day)(1970, 2, 1)
check.values(date.yday, date.wday, date.isdst)(32, 1, false)
check.equal(os.time(os.date("*t", 1e9)), 1000000000)
check.fails("invalid conversion specifier '%Ez'", os.date, "%Ez")
check.fails("invalid conversion specifier '%'", os.date, "%")
check.fails("date result cannot be represented", os.date, "%Y", 1 << 60)

date = { year = 2000, month = 14, day = 0 }
os.time(date)
check.values(date.year, date.month, date.day, date.hour)(2001, 1, 31, 12)
check.fails("field 'month' missing in date table", os.time, { year = 2000 })
check.fails("field 'year' is not an integer", os.time, { year = 1.5 })
check.fails("field 'year' is out-of-bound", os.time, { year = 1 << 40 })
check.values(os.difftime(5, 3), math.type(os.clock()))(2.0, "float")

check.values(os.execute())(true)
check.values(os.execute("true"))(true, "exit", 0)
check.values(os.execute("exit 2"))(nil, "exit", 2)
check.values(os.execute("kill -KILL $$"))(nil, "signal", 9)
check.values(os.getenv("PERILUNE_NO_SUCH_VARIABLE"), type(os.getenv("LUA_PATH")))(nil, "string")
check.values(os.setlocale(), os.setlocale("no such locale", "time"))("C", nil)

local name = os.tmpname()
check.values(os.rename(name, name .. ".moved"), os.remove(name .. ".moved"))(true, true)
check.values(os.remove(name))(nil, name .. ": No such file or directory", 2)
