-- The work that the servers in these tests do for a request.
local function is_prime(number)
  for divisor = 2, number - 1 do
    if number % divisor == 0 then return false end
  end
  return true
end

return function(limit)
  local count = 0
  for number = 2, limit do
    if is_prime(number) then count = count + 1 end
  end
  return count
end
