-- Templates for statements; generator.lua explains the notation. Every loop is bounded.
local statements = {}

-- Their names stay in scope until the end of the block.
statements.declarations = {
  "local &a = $int`a:int`", "local &a, &b = $int, $float`a:int``b:float`",
  "local &a = $number`a:number`", "local &a = clip($string)`a:string`",
  "local &a = $boolean`a:boolean`", "local &a, &b, &c = $list`a:any``b:any``c:any`",
  "local &a, &b`a:any``b:any`", "local &a = $any, $list`a:any`", "local &a = $array`a:array`",
  "local &a = $record`a:record`", "local &a = $map`a:map`", "local &a = $object`a:object`",
  "local &a = $func`a:func`", "local &a <const> = $constant; log(&a + $int, $func(&a))",
  "local function &f(&a, &b) do local &c, &d = &a, &b`c:any``d:any` $body end end`f:func`",
  "local &a <close> = closer($int)", "local &a <close> = $boolean and closer($int) or nil",
}

statements.simple = {
  "log($list)", "log($list)", "log($int, $float)", "log($number, $boolean)", "log($string, $any)",
  "@int = $int", "@int = @int + 1", "@float = $float", "@number = $number", "@any = $any",
  "@string = clip($string)", "@boolean = $boolean", "@record = $record", "@map = $map",
  "@object = $object", "@int, @int = $int, $int", "@any, @any, @any = $list", "@any = $any, $list",
  "@int, @float, @any = $int, $float", "@any, @map[$key] = $any, $any", "@map, @map.a = $map, $any",
  "@map[@int], @int = $any, $int", "@map[$key] = $any", "@map[$key] = nil", "@map.$name = $any",
  "@map.$name = nil", "@record.x = $int", "@record.y = $int", "@record.y = nil", "@record.a = $any",
  "@record.b, @record.c = $list", "@object.$name = $any", "@object[$key] = $any", "$func($list)",
  "rawset(@map, $key, $any)", "try(function() return $risky end)",
  "try(function() log($risky) end)", "try(function() local &a = $risky; log(&a) end)",
  "try(function() $operand.$name = $any end)", "try(function() @map[$any] = $any end)",
  "do local &t = @array; if #&t < 80 then local item = $small; &t[#&t + 1] = item end end",
  "do local &t = @array; if #&t < 80 then table.insert(&t, 1, $small) end end",
  "do local &t = @array; if #&t > 1 then &t[1], &t[#&t] = &t[#&t], &t[1] end end",
  "do local &t = @array; &t[#&t] = nil end", "log(table.remove(@array))", "table.sort(@array)",
  "table.sort(@array, function(a, b) return a > b end)", "Base.$field = $any",
  "Derived.$field = $any", "Derived.x = $boolean and $int or nil", "collectgarbage('step')",
  "setmetatable(@record, $boolean and Base or Derived)", "log(#{ $any, $any, $int })",
  "Derived.sum = $boolean and function(self, n) return self.x - n end or nil", "$leave", "$leave",
}

statements.compound = {
  "if $boolean then $block end", "if $any then $block else $block end",
  "if $boolean then $block elseif $any and $boolean then $block else $block end", "do $block end",
  "if $boolean or $any and not $any then $block end",
  "for &i = 1, $small do`i:int` $loop end", "for &i = $small, 1, -2 do`i:int` $loop end",
  "for &i = 0.5, $small, 1.5 do`i:float` $loop end", "for &i = 1, $small / 2 do`i:int` $loop end",
  "for &i = math.maxinteger - 2, math.huge do`i:int` $loop end",
  "for &i = $int, $number, $int | 1 do`i:int` $loop end",
  "for &i, &v in ipairs($array) do`i:int``v:int` $loop end",
  "for &w in $string:gmatch($pattern) do`w:string` $loop end",
  "for &i, &v in upto, $small, 0, closer($int) do`i:int``v:any` $loop end",
  "do local &n = 0 while &n < 4 and $boolean do &n = &n + 1; $loop end end",
  "do local &n = 0\nwhile &n < $small do\n&n = &n + 1; $loop\nend end",
  "do local &n = 0 repeat &n = &n + 1; local &a = $int`a:int` $loop until &n > 3 or $boolean end",
  "do local &n = 0 ::&l:: local &a = $any`a:any` $block &n = &n + 1 if &n < 3 then goto &l end end",
  "do do $block if $boolean then goto &l end $block end ::&l:: end",
  "try(function(...) $vararg_body end, $list)", "try(function() $block log($risky) end)",
  "try(function() for &i = $any, $any, $any do log(&i) break end end)",
  "try(function() local &a <close> = closer($int) local &b <close> = $any end)",
  "try(function() local &a <close> = closer($int, true) $body end)",
  "try(function() for _ in $operand do break end end)",

  -- Each iteration has variables of its own.
  [[do local &t = {}
    for &i = 1, 3 do
      local &a = $int`a:int``i:int`
      &t[#&t + 1] = function() &a = &a + &i; return &a, $any end
      $loop
    end
    for _, &f in ipairs(&t) do log(&f(), &f()) end end]],

  [[do local &c = coroutine.create(function(...) $block log(pause($list)) $vararg_body end)
    for _ = 1, $small do log(coroutine.resume(&c, $list)) end
    log(coroutine.status(&c), coroutine.close(&c)) end]],

  [[for &v in coroutine.wrap(function() for i = 1, $small do pause(i, $any) end end) do`v:any`
    $loop end]],

  -- Sites that see several layouts, while the classes change.
  [[do local &t = { $record, $record, $record, $record }
    for &i = 1, $count do
      local &r = &t[&i % 4 + 1]
      log(&r.x, &r.y, &r.$name, &r:sum(&i))
      &r.$field = &i % 3 ~= 0 and &i or nil`r:record`
      if &i % 5 == 0 then $block end
    end end]],

  [[do local &t = { $map, $object, $record, $string, setmetatable({}, { __index = $map }) }
    for &i = 1, $count do
      local &v = &t[&i % 5 + 1]
      log(&v.$name, &v[$key])
      if &i % 7 == 0 then getmetatable(&t[5]).__index = $boolean and $map or $func end
    end end]],

  [[do local &m = {}; local &t = setmetatable({ $name = 1 }, &m)
    for &i = 1, 8 do
      &t.a = &i % 2 == 0 and &i or nil; &t[&i // 2] = $any
      if &i == $small then &m.__newindex = $boolean and $map or log end
      if &i == $small then &m.__newindex = nil end
    end log(&t) end]],

  -- Operators that see several types.
  [[for _, &a in ipairs({ $int, $float, $object, '3', $int }) do
    local &b = $number
    log(pcall(function() return &a $arithmetic &b, &a $arithmetic 2, &a $compare &b end)) end]],

  -- Tables that grow and shrink.
  [[do local &t, &n = {}, $count
    for i = 1, &n do &t[i] = i end
    for i = &n, $count + 1, -1 do &t[i] = nil end
    for _ = 1, $count do table.insert(&t, $small) end
    for _ = 1, $small do table.remove(&t, #&t > 0 and 1 or nil) end
    log(#&t, &t) end]],

  [[do local &t = @map
    for i = $count, 1, -1 do &t[i * $small] = i; &t['k' .. i] = $boolean or nil end
    for k, v in pairs(&t) do if math.type(v) == 'integer' and v % 3 > 0 then &t[k] = nil end end
    log(&t) end]],

  -- Lists with holes: filled in order, filled and then partly cleared, or made from arguments.
  [[do local &t, &n, &holes = {}, $count, $int & $int
    for i = 1, &n do &t[i] = &holes >> i % 64 & 1 == 0 and i or nil end
    log(#&t, rawlen(&t), select('#', table.unpack(&t)))
    if &n < 32 then table.insert(&t, $small) log(#&t) end end]],

  [[do local &t = {}
    for i = 1, $small + $small do rawset(&t, i, (pass($any))) log(#&t) end
    log(table.remove(&t), #&t) end]],

  [[do local &t, &n = {}, $count
    for i = 1, &n do if &n % 2 == 0 then &t[i] = i else table.insert(&t, i) end end
    for _ = 1, $small do &t[$int % (&n + 1)] = nil end
    log(#&t) end]],

  [[do local &t, &copy = { $any, $any, $list }, {}
    for i = 1, #&t do &copy[i] = &t[i] end
    log(#&t, #&copy, #table.pack($list), table.unpack(&copy)) end]],

  [[do local function &f(n, ...) if n == 0 then return ... end return &f(n - 1, n, ...) end
    local function &g(n) if n < 2 then return $number end return n + &g(n - 1) end
    log(&g($count), &f($small, $list)) end]],
}

return statements
