#include "vm/stdlib/math_random.h"

#include <array>
#include <bit>
#include <chrono>

#include "vm/auxlib/stack_access.h"

namespace perilune {
namespace {

class RandomGenerator {
 public:
  RandomGenerator(std::uint64_t first, std::uint64_t second) : words_{first, 0xff, second, 0} {
    constexpr int kMixingRounds = 16;
    for (int round = 0; round < kMixingRounds; ++round) next();
  }

  std::uint64_t next() {
    auto& [a, b, c, d] = words_;
    const std::uint64_t result = std::rotl(b * 5, 7) * 9;
    const std::uint64_t shifted = b << 17;
    c ^= a;
    d ^= b;
    b ^= c;
    a ^= d;
    c ^= shifted;
    d = std::rotl(d, 45);
    return result;
  }

 private:
  std::array<std::uint64_t, 4> words_;
};

RandomGenerator& generator_of(lua_State* L) {
  return *static_cast<RandomGenerator*>(upvalue_at(L, 1).userdata()->memory());
}

// Different for each state and each moment.
std::pair<std::int64_t, std::int64_t> fresh_seed(lua_State* L) {
  return {std::chrono::system_clock::now().time_since_epoch().count(),
          reinterpret_cast<std::intptr_t>(L)};
}

int math_random(lua_State* L) {
  RandomGenerator& generator = generator_of(L);
  std::uint64_t bits = generator.next();
  const int count = argument_count(L);
  if (count == 0) return push_number(L, static_cast<double>(bits >> 11) * 0x1p-53);
  if (count > 2) library_error(L, "wrong number of arguments");
  const std::int64_t low = count == 2 ? integer_argument(L, 1) : 1;
  const std::int64_t high = integer_argument(L, count);
  if (count == 1 && high == 0) return push_integer(L, static_cast<std::int64_t>(bits));
  require_argument(L, low <= high, 1, "interval is empty");
  // Drawing again until the low bits are in range leaves no bias.
  const auto span = static_cast<std::uint64_t>(wrapping_subtract(high, low));
  const std::uint64_t mask = span == 0 ? 0 : ~std::uint64_t{0} >> std::countl_zero(span);
  while ((bits & mask) > span) bits = generator.next();
  return push_integer(L, wrapping_add(low, static_cast<std::int64_t>(bits & mask)));
}

int math_randomseed(lua_State* L) {
  const auto [first, second] = argument_count(L) == 0
                                   ? fresh_seed(L)
                                   : std::pair{integer_argument(L, 1), integer_argument(L, 2, 0)};
  generator_of(L) = RandomGenerator(first, second);
  push_integer(L, first);
  return 1 + push_integer(L, second);
}

}  // namespace

void add_random_functions(lua_State* L) {
  static constexpr luaL_Reg kFunctions[] = {
      {"random", math_random}, {"randomseed", math_randomseed}, {}};
  const auto [first, second] = fresh_seed(L);
  new (lua_newuserdatauv(L, sizeof(RandomGenerator), 0)) RandomGenerator(first, second);
  luaL_setfuncs(L, kFunctions, 1);
}

}  // namespace perilune
