// The C API: loading and dumping chunks.

#include <new>
#include <string>

#include "vm/capi/slots.h"
#include "vm/chunk/chunk_format.h"
#include "vm/interpreter/collection.h"
#include "vm/interpreter/formatting.h"
#include "vm/interpreter/loader.h"
#include "vm/interpreter/protection.h"

using namespace perilune;
using namespace perilune::capi;

namespace {

[[noreturn]] void refuse_mode(Thread& thread, const char* kind, const char* mode) {
  push_formatted(thread, "attempt to load a %s chunk (mode is '%s')", kind, mode);
  thread.vm->error = *--thread.top;
  throw_error(*thread.vm, Status::SyntaxError);
}

bool try_append(std::string& text, const char* piece, std::size_t size) {
  try {
    text.append(piece, size);
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

// Raises, so `text` belongs to a caller outside the guard.
void read_whole_chunk(Thread& thread, lua_Reader reader, void* data, const char* mode,
                      std::string& text) {
  const auto check_mode = [&] {
    const char* kind = text.starts_with(LUA_SIGNATURE[0]) ? "binary" : "text";
    if (mode != nullptr && std::strchr(mode, kind[0]) == nullptr) refuse_mode(thread, kind, mode);
  };
  while (true) {
    std::size_t size = 0;
    const char* piece = reader(thread.state(), data, &size);
    const bool first = text.empty();
    if (piece != nullptr && !try_append(text, piece, size)) raise_out_of_memory(*thread.vm);
    if (first) check_mode();
    if (piece == nullptr || size == 0) return;
  }
}

Status read_and_load(Thread& thread, lua_Reader reader, void* data, const char* name,
                     const char* mode) {
  std::string text;
  const std::uint32_t level = thread.index_of(thread.top);
  const Status status = protect(thread, level, thread.error_handler,
                                [&] { read_whole_chunk(thread, reader, data, mode, text); });
  return status == Status::Ok ? load_chunk(thread, text, name) : status;
}

// The writer may raise, which is passed on once the bytes are freed.
Status write_function(Thread& thread, lua_Writer writer, void* data, bool strip, int& written) {
  std::string bytes;
  try {
    bytes = write_chunk(image_of(*thread.top[-1].lua_function()->prototype), strip);
  } catch (const std::bad_alloc&) {
    thread.vm->error = thread.vm->memory_message;
    return Status::OutOfMemory;
  }
  return guard(thread, [&] { written = writer(thread.state(), bytes.data(), bytes.size(), data); });
}

}  // namespace

int lua_load(lua_State* L, lua_Reader reader, void* dt, const char* chunkname, const char* mode) {
  Thread& thread = Thread::of(L);
  const Status status =
      read_and_load(thread, reader, dt, chunkname != nullptr ? chunkname : "?", mode);
  if (status == Status::Ok && thread.top[-1].lua_function()->upvalue_count != 0) {
    thread.top[-1].lua_function()->upvalues()[0]->closed = globals_of(thread);
  }
  collect_if_due(thread);
  return static_cast<int>(status);
}

int lua_dump(lua_State* L, lua_Writer writer, void* data, int strip) {
  Thread& thread = Thread::of(L);
  if (thread.top[-1].tag != Tag::LuaFunction) return 1;
  int written = 0;
  const Status status = write_function(thread, writer, data, strip != 0, written);
  if (status != Status::Ok) throw_error(*thread.vm, status);
  return written;
}
