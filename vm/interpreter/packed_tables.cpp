#include "vm/interpreter/packed_tables.h"

#include <algorithm>

#include "vm/chunk/packed_table.h"
#include "vm/interpreter/calls.h"

namespace perilune {
namespace {

void push_packed_value(Thread& thread, ByteReader& in);

// The table, and what is about to go into it, are on the stack in case of an emergency collection.
void push_packed_contents(Thread& thread, ByteReader& in, PackedHeader header) {
  Vm& vm = *thread.vm;
  if (std::max(header.items, header.keys) > Table::kMaxArray) raise_out_of_memory(vm);
  thread.push(kNil);
  Table* table = make_table(vm, thread.top[-1], static_cast<std::uint32_t>(header.items),
                            static_cast<std::uint32_t>(header.keys));
  for (std::uint64_t item = 0; item < header.items; ++item) {
    push_packed_value(thread, in);
    table->array[item] = *--thread.top;
    vm.collector.barrier(table, table->array[item]);
  }
  for (std::uint64_t key = 0; key < header.keys; ++key) {
    push_packed_value(thread, in);
    push_packed_value(thread, in);
    table->set(vm, thread.top[-2], thread.top[-1], KeyOrigin::Literal);
    thread.top -= 2;
  }
}

void push_packed_value(Thread& thread, ByteReader& in) {
  ensure_stack(thread, 1);
  const PackedValue value = take_packed_value(in);
  if (const auto* header = std::get_if<PackedHeader>(&value)) {
    push_packed_contents(thread, in, *header);
  } else if (const auto* text = std::get_if<std::string_view>(&value)) {
    thread.push(Value::of(make_string(*thread.vm, *text)));
  } else if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    thread.push(Value::of(*integer));
  } else if (const auto* number = std::get_if<double>(&value)) {
    thread.push(Value::of(*number));
  } else if (const auto* truth = std::get_if<bool>(&value)) {
    thread.push(Value::of(*truth));
  } else {
    thread.push(kNil);
  }
}

}  // namespace

void push_packed_table(Thread& thread, std::string_view bytes) {
  ByteReader in(bytes, kMalformed);
  push_packed_value(thread, in);
}

}  // namespace perilune
