#include "runtime/string.h"

#include "runtime/string_hash.h"
#include "runtime/vm.h"

namespace perilune {

std::uint32_t String::long_hash() {
  if (!hashed) hash = hash_bytes(view(), hash);
  hashed = true;
  return hash;
}

String* make_string(Vm& vm, std::string_view text) {
  if (text.size() <= kMaxShortString) return vm.strings.intern(vm, text);
  String* string = make_long_string(vm, text.size());
  std::memcpy(string->data(), text.data(), text.size());
  return string;
}

String* make_long_string(Vm& vm, std::size_t length) {
  if (length > Heap::kMaxSize) raise_out_of_memory(vm);
  auto* string =
      vm.heap.make<String>(Tag::LongString, AllocationType::String, sizeof(String) + length + 1);
  vm.charge(work::of_bytes(length));
  string->metamethod = 0;
  string->hashed = false;
  string->hash = vm.strings.seed();
  string->length = length;
  string->data()[length] = '\0';
  return string;
}

// strcoll stops at a NUL, so the strings are compared piece by piece.
int compare_strings(const String& a, const String& b) {
  std::string_view left = a.view();
  std::string_view right = b.view();
  while (true) {
    if (const int order = std::strcoll(left.data(), right.data()); order != 0) return order;
    const std::size_t left_end = left.find('\0');
    const std::size_t right_end = right.find('\0');
    const bool left_goes_on = left_end != std::string_view::npos;
    const bool right_goes_on = right_end != std::string_view::npos;
    if (!left_goes_on || !right_goes_on) return int{left_goes_on} - int{right_goes_on};
    left.remove_prefix(left_end + 1);
    right.remove_prefix(right_end + 1);
  }
}

}  // namespace perilune
