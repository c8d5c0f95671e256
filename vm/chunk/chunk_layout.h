// What the chunk writer and reader agree on. docs/bytecode.md describes the whole layout.
#pragma once

#include <zlib.h>

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

namespace perilune {

struct HeaderField {
  std::string_view bytes;
  const char* mismatch;
};

// Stock Lua's header holds these two in the machine's byte order. Everything else is little-endian.
inline constexpr auto kSampleInteger = std::bit_cast<std::array<char, 8>>(std::int64_t{0x5678});
inline constexpr auto kSampleFloat = std::bit_cast<std::array<char, 8>>(370.5);

// The header of every Lua 5.4 chunk, and then our tag. Where the tag begins, `luac` writes the
// number of upvalues and a size; stock Lua reads the tag as a size too large, and refuses it.
inline constexpr auto kHeaderFields = std::to_array<HeaderField>({
    {"\x1bLua", "not a binary chunk"},
    {"\x54", "version mismatch"},
    {{"\0", 1}, "format mismatch"},
    {"\x19\x93\r\n\x1a\n", "corrupted chunk"},
    {"\x04", "Instruction size mismatch"},
    {"\x08", "lua_Integer size mismatch"},
    {"\x08", "lua_Number size mismatch"},
    {{kSampleInteger.data(), kSampleInteger.size()}, "integer format mismatch"},
    {{kSampleFloat.data(), kSampleFloat.size()}, "float format mismatch"},
    {{"\0Perilune\r\n", 11}, "compiled by luac or another Lua; Perilune needs the source"},
});

inline constexpr std::uint8_t kChunkVersion = 1;
inline constexpr int kBodySizeBytes = 8;
inline constexpr int kChecksumBytes = 4;

inline std::uint32_t chunk_checksum(std::string_view body) {
  return static_cast<std::uint32_t>(
      crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

}  // namespace perilune
