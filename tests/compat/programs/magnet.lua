-- luacheck: globals lighty
-- A request handler for lighttpd.
local function is_prime(n)
  for divisor = 2, math.sqrt(n) do
    if n % divisor == 0 then return false end
  end
  return true
end

local function primes_up_to(limit)
  local primes = {}
  for n = 2, limit do
    if is_prime(n) then primes[#primes + 1] = n end
  end
  return primes
end

local path = lighty.r.req_attr["uri.path"]
assert(path ~= "/fail", "asked to fail")
local limit = path:match("^/primes/(%d+)$")
if not limit then return 404 end
lighty.r.resp_header["Content-Type"] = "text/plain"
lighty.r.resp_body.set({ table.concat(primes_up_to(tonumber(limit)), " ") })
return 200
