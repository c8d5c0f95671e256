-- Templates for expressions, by the kind of their value; generator.lua explains the notation.
-- `leaves` end the recursion. Only the `risky` kind is likely to raise an error.
local kinds = {}

kinds.small = {
  leaves = { "1", "2", "3", "4", "5", "8" },
  "($int % 7 + 1)", "(#$string % 5 + 1)",
}

kinds.count = { leaves = { "0", "1", "3", "9", "17", "40", "70" }, "($int & 31)" }

kinds.int = {
  leaves = {
    "@int", "@int", "@int", "@int", "@int", "@int", "$constant", "0", "1", "2", "(-1)", "7", "64",
    "255", "256", "(-129)", "65536", "0x7fffffff", "0x80000000", "(-2147483649)", "(1 << 53)",
    "math.maxinteger", "math.mininteger", "0x7fffffffffffffff", "$small",
  },
  "($int + $int)", "($int - $int)", "($int * $int)", "($int + $small)", "($small - $int)",
  "($int // $small)", "($int % $small)", "($int // -$small)", "($int % -$small)",
  "($int // ($int | 1))", "($int % ($int | 1))", "($int & $int)", "($int | $int)", "($int ~ $int)",
  "($int << $small)", "($int >> $small)", "($int << $int)", "($small >> $int)", "(-$int)",
  "($int + $int * $int - $int)", "($int & $int | $int ~ $int << 2)", "#$string", "#$array",
  "(~$int)", "($boolean and $int or $int)", "($array[$small] or $int)", "($array[$int] or 0)",
  "$record.x", "(@map.n and 1 or 0)", "(#$string + $int)", "math.fmod($int, -$small)",
  "($record.y or $int)", "$record:sum($int)", "select('#', $list)", "math.abs($int)",
  "math.max($int, $int)", "math.min($int, $int, $int)", "math.fmod($int, $small)",
  "(math.tointeger($number) or 0)", "($string:byte($small) or -1)", "($string:byte(-1) or 0)",
  "($string:find($pattern) or 0)", "($string:find($string, 1, true) or 0)", "rawlen($array)",
  "('12' + $int)", "($small + 0.0 | $int)", "(utf8.len($string) or -1)", "math.floor($small / 3)",
  "(string.unpack('<i8', string.pack('>i8', $int)))", "math.ceil($small * -1.5)", "#$object",
}

kinds.constant = { leaves = { "3", "100", "(-7)", "(1 << 40)", "(7 // 2)", "(~5)", "(-7 % 3)" } }

kinds.float = {
  leaves = {
    "@float", "@float", "@float", "@float", "0.0", "(-0.0)", "0.5", "1.0", "(-2.5)", "3.0", "1e15",
    "1e100", "0x1p53", "0x1p63", "(-0x1p63)", "1e-310", "math.pi", "math.huge", "0.1",
  },
  "($float + $number)", "($number - $float)", "($float * $number)", "($number / $number)",
  "($float // $number)", "($number % $float)", "($float % $small)", "($number ^ $small)",
  "($number ^ 2)", "($small ^ -1)", "(-$float)", "($int + 0.0)", "($int * 0.5)", "(1 - $float)",
  "math.sqrt(math.abs($float))", "math.abs($float)", "math.fmod($float, 2.5)", "('0.5' * $int)",
  "($boolean and $float or $float)", "($float * $float + $float)", "math.sin($small)",
}

kinds.number = {
  leaves = { "@number", "@number", "$int", "$float" },
  "$int", "$float", "($number + $number)", "($number * $number)", "($number - 1)", "(-$number)",
  "($number // $small)", "($number % $small)", "math.max($number, $number)", "math.floor($number)",
  "math.min($number, $number)", "(tonumber($string) or $number)", "(math.modf($number))",
}

kinds.name = { leaves = { "a", "b", "c", "d", "e", "f", "y", "z" } }
kinds.pattern = {
  leaves = { "'%a+'", "'%d'", "'^.-b'", "'[^a]*$'", "'(.)%1'", "'%f[%w]%w'", "'b?'", "'%b()'" },
}

kinds.string = {
  leaves = {
    "@string", "@string", "@string", "@string", "('')", "('a')", "('x')", "('y')", "('abba')",
    "('10')", "(' 0x1F ')", "('1e2')", "('f(a(b))')", "('a\\0b')", "('\\u{e9}t\\xe9')",
    "('a string long enough not to be interned, by a margin')",
  },
  "($string .. $string)", "($string .. $int)", "($int .. $string .. $string)", "($small .. $small)",
  "($string .. $small / 4)", "$string:sub($small)", "$string:sub($int, $int)", "$string:upper()",
  "$string:sub(-$small, $small)", "$string:rep($small % 3, ',')", "$string:reverse()",
  "($string:gsub($pattern, '<%0>', 3))", "($string:match($pattern) or '')", "tostring($int)",
  "type($any)", "(math.type($number))", "show($any)", "table.concat($array, '-')",
  "('%5d|%-4x|%q'):format($int, $int, $string)", "('%.3f %g'):format($int / 7, $int * 1e9)",
  "string.char($int & 127, 65)", "utf8.char($int & 0xffff)", "($boolean and $string or $string)",
  "($object .. $string)", "($int .. $object)", "tostring($object)",
}

kinds.compare = { leaves = { "<", "<=", ">", ">=", "==", "~=" } }

kinds.boolean = {
  leaves = { "@boolean", "@boolean", "true", "false" },
  "($int $compare $int)", "($int $compare $small)", "($constant $compare $number)",
  "($number $compare $number)", "($float $compare $int)", "($float $compare 0.5)",
  "($string $compare $string)", "($any == $any)", "($any ~= nil)", "($any == 'a')", "(not $any)",
  "($boolean and $boolean)", "($boolean or $boolean)", "(not ($any and $any or $any))",
  "($boolean and $boolean or not $boolean)", "($object $compare $object)", "($object < $int)",
  "(1 >= $object)", "rawequal($any, $any)", "math.ult($int, $int)", "(next($map) == nil)",
}

kinds.any = {
  leaves = { "@any", "@any", "@any", "nil", "$int", "$float", "$string", "$boolean", "@record" },
  "$int", "$number", "$string", "$boolean", "$array", "$record", "$object", "($any and $any)",
  "($any or $any)", "($any and $any or $any)", "(($any or $any) and $any)", "($boolean and $any)",
  "($any or $boolean or $any)", "(not $any or $any)", "$map[$key]", "$map.$name", "$record.$name",
  "$record[$key]", "rawget($map, $key)", "$array[$number]", "($many)", "$object.$name",
  "(select(-1, $any, $list))", "(select($small, 1, 2, 3, 4, 5, 6, 7, 8, $list))",
}

kinds.key = {
  leaves = { "'a'", "'b'", "'y'", "1", "2", "3", "2.0", "0", "1.5", "true", "@int", "@string" },
  "$small", "$small", "$string", "$int", "$boolean", "($small + 0.0)",
}

kinds.array = {
  leaves = { "@array", "@array", "@array", "({})", "({ 1, 2, 3 })" },
  "({ $int, $int })", "({ $int, $int, $int, $int; n = $any })", "({ $string:byte(1, 9) })",
  "({ $int, table.unpack($array) })", "table.move($array, 1, 0, 1, { $int })",
}

kinds.record = {
  leaves = { "@record", "@record", "@record", "Base.new(1)" },
  "Base.new($int)", "Derived.new($int)", "setmetatable({ x = $int, y = $int }, Base)",
  "setmetatable({ y = $int, x = $int, a = $any }, Derived)", "setmetatable({ b = $any }, Base)",
  "setmetatable({ $any, c = $any, x = $int, [true] = $any }, Derived)",
  "($boolean and $record or $record)",
}

kinds.map = {
  leaves = { "@map", "@map", "@map", "({})" },
  "({ $name = $any, $name = $any })", "({ [$key] = $any, $any, $name = $any, $any })",
  "({ $name = $any, [$key] = $any, $list })", "table.pack($list)",
}

kinds.arithmetic = { leaves = { "+", "-", "*", "/", "%", "//", "^", "&", "|", "~", "<<", ">>" } }

-- A table whose every metamethod logs its operands.
kinds.object = {
  leaves = { "@object", "@object", "object(1)" },
  "object($int)", "($object $arithmetic $object)", "($object $arithmetic $number)",
  "($constant $arithmetic $object)", "($string + $object)", "(-$object)", "(~$object)",
}

kinds.func = {
  leaves = { "@func", "@func", "@func", "pass" },
  "(function(&a, &b) `a:any``b:any` $body end)", "(function(...) $vararg_body end)",
  "(function(&a, ...) `a:any` $vararg_body end)", "(function() $body end)", "$object",
}

-- Any number of values.
kinds.many = {
  leaves = { "$varargs", "$varargs", "pass()", "@func()" },
  "$func($list)", "$func($any)", "pass($list)", "table.unpack($array)", "pcall($func, $list)",
  "select(2, $any, $list)", "$string:byte(1, 3)", "coroutine.wrap($func)($list)", "pause($list)",
  "xpcall($func, show, $any)", "table.unpack($map, 1, $small)", "$string:find($pattern)",
}

kinds.list = {
  leaves = { "$any", "$many" },
  "$any", "$any, $any", "$any, $many", "$many, $many", "$int, $any, $string",
}

kinds.operand = {
  leaves = { "@any", "@any", "@map.$name", "@record.$name", "missing", "@map[1]", "@map[@string]" },
  "($any)", "@float", "@string", "@map", "('a')", "(nil)",
}

kinds.risky = {
  leaves = { "error($any)", "error($string, 2)", "error($string, 0)", "assert($any, $any)" },
  "($operand $arithmetic $operand)", "($operand $arithmetic $constant)", "($int // $int)",
  "($int % ($int & 1))", "($number $arithmetic $operand)", "($operand $compare $operand)",
  "($operand > 1)", "(2.5 <= $operand)", "($operand .. $operand)", "('a' .. $operand .. 'b')",
  "(-$operand)", "(~$operand)", "(#$operand and 0)", "$operand.$name", "$operand.$name.$name",
  "$operand[$any]", "$operand($list)", "$operand:$name()", "($float | 1)", "({ [$any] = 1 })",
  "math.floor($any)", "math.abs($any)", "math.sqrt($any)", "string.byte($any, $any)",
  "$string:sub($any)", "select($any, 1, 2)", "setmetatable({}, $operand)", "ipairs()",
  "table.concat({ $int, $any })", "type()", "math.max($any, $number)", "('%d'):format($any)",
  "table.insert({}, $any, 1)", "next($map, 'absent')", "rawset({}, $any, 1)", "assert($any)",
}

return kinds
