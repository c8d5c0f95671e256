#include "vm/probes/heap_walk.h"

#include <cstring>

#include "profiler/heap/writer.h"
#include "vm/abi/lua_abi.h"
#include "vm/probes/returned_chunk.h"

namespace perilune::probes {
namespace {

using profiler::EdgeKind;
using profiler::HeapWriter;
using profiler::ObjectKind;

class HeapWalk {
 public:
  HeapWalk(Vm& vm, profiler::Engine& profiler, VmStack& stack,
           const profiler::HeapSnapshot::Emit& emit)
      : vm_(vm),
        profiler_(profiler),
        stack_(stack),
        out_(emit),
        knows_sites_(profiler.config().live_heap) {}

  void run(bool is_closing) {
    if (is_closing) returned_ = ReturnedChunk::find(*vm_.main_thread);
    write_roots();
    vm_.heap.for_each_object([this](Object* object, std::size_t size) {
      if (object->tag == Tag::Table) [[likely]] {
        write_table(*static_cast<Table*>(object), size);
      } else {
        write_other(*object, size);
      }
    });
    out_.finish(vm_.heap.bytes_in_use(), false);
  }

 private:
  struct Label {
    HeapWriter::Name name;
    HeapWriter::Place place;
  };

  static std::uint64_t id_of(const void* address) {
    return reinterpret_cast<std::uintptr_t>(address) / Heap::kGranule;
  }
  HeapWriter::Name name_of(const String* text, const char* otherwise = "?") {
    return text != nullptr ? out_.name(text, text->view()) : out_.name(otherwise);
  }
  template <typename... Labels>
  void refer(EdgeKind kind, const Value& value, Labels... label) {
    if (value.is_object()) out_.edge(kind, id_of(value.object()), label...);
  }
  void refer_internally(const char* name, const Object* object) {
    if (object != nullptr) out_.edge(EdgeKind::Internal, id_of(object), out_.name(name));
  }
  void refer_internally(const char* name, const Value& value) {
    if (value.is_object()) refer_internally(name, value.object());
  }

  [[gnu::always_inline]] void begin(ObjectKind kind, const Object& object, std::size_t size) {
    out_.object(kind, id_of(&object), size);
    if (knows_sites_) [[unlikely]]
      write_site(object);
  }
  void write_site(const Object& object) {
    const auto [where, bytes] = profiler_.origin_of(&object);
    if (where.function == profiler::FunctionId::None) return;
    out_.allocated_at(out_.place(profiler_.definition(where.function), where.line), bytes);
  }

  const Label& label_of(Prototype& prototype) {
    const auto [entry, is_new] = labels_.try_emplace(&prototype);
    if (is_new) {
      const profiler::Function& function = profiler_.definition(stack_.function_of(prototype));
      entry->second = {out_.define_name(function.label()), out_.place(function, function.line)};
    }
    return entry->second;
  }

  void write_roots() {
    out_.object(ObjectKind::Root, 0, 0);
    const Table& registry = *vm_.registry.table();
    refer(EdgeKind::Globals, registry.get(std::int64_t{LUA_RIDX_GLOBALS}));
    Value entry[2];
    for (std::uint32_t at = 0; (at = registry.next(at, entry)) != Table::kEnd;) {
      if (entry[0].is_string() && entry[0].string()->view() == LUA_LOADED_TABLE)
        refer(EdgeKind::Modules, entry[1]);
    }
    out_.edge(EdgeKind::MainThread, id_of(vm_.main_thread));
    refer(EdgeKind::Registry, vm_.registry);
    for (const Activation* each = vm_.activation; each != nullptr; each = each->outer) {
      if (each->thread != vm_.main_thread) refer_internally("running coroutine", each->thread);
    }
    for (const Table* metatable : vm_.type_metatables)
      refer_internally("metatable of a type", metatable);
    for (const Object* due : vm_.collector.finalizers().due())
      refer_internally("awaiting its finalizer", due);
    const auto refer_to_each = [this](const auto& objects) {
      for (const auto& object : objects) refer_internally("kept by the VM", object);
    };
    refer_to_each(vm_.metamethod_names);
    refer_to_each(vm_.type_names);
    refer_to_each(vm_.strings.characters());
    refer_to_each(std::array{vm_.error, vm_.memory_message});
    refer_internally("kept by the VM", vm_.shapes.pinned);
  }

  [[gnu::always_inline]] void write_table(const Table& table, std::size_t size) {
    begin(ObjectKind::Table, table, size + table.storage_bytes());
    if (table.metatable != nullptr) out_.edge(EdgeKind::Metatable, id_of(table.metatable));
    if (table.shape->count != 0) out_.edge(EdgeKind::Internal, id_of(table.shape), shape_name_);
    if (table.is_dictionary() || may_define(table.metatable, bit_of(Metamethod::Mode)))
      return write_entries(table);
    for (std::uint32_t slot = 0; slot < table.shape->count; ++slot) {
      if (!table.fields[slot].is_object()) continue;
      out_.edge(EdgeKind::Field, id_of(table.fields[slot].object()),
                name_of(table.shape->keys[slot]));
    }
    for (std::uint32_t index = 0; index < table.array_capacity; ++index) {
      refer(EdgeKind::Item, table.array[index], std::min(index + 1, profiler::kLargestLabel));
    }
  }

  // A weak reference to a string keeps it all the same.
  [[gnu::noinline]] void write_entries(const Table& table) {
    const Value* mode = vm_.find_metamethod(table.metatable, Metamethod::Mode);
    const auto is_weak_in = [mode](char part) {
      return mode != nullptr && mode->is_string() &&
             std::strchr(mode->string()->data(), part) != nullptr;
    };
    const bool weak_keys = is_weak_in('k'), weak_values = is_weak_in('v');
    Value entry[2];
    for (std::uint32_t at = 0; (at = table.next(at, entry)) != Table::kEnd;) {
      const auto& [key, value] = entry;
      const bool is_key_weak = weak_keys && key.is_object() && !key.is_string();
      if (table.is_dictionary()) refer(is_key_weak ? EdgeKind::Weak : EdgeKind::Key, key);
      if (!value.is_object()) continue;
      const std::uint64_t target = id_of(value.object());
      if (weak_values && !value.is_string()) {
        out_.edge(EdgeKind::Weak, target);
      } else if (is_key_weak) {
        out_.ephemeron(id_of(key.object()), target);
      } else if (key.is_string()) {
        out_.edge(EdgeKind::Field, target, name_of(key.string()));
      } else if (key.is_number()) {
        const auto [kind, label] = out_.step_under(key.as_float());
        out_.edge(kind, target, label);
      } else {
        const char* truth = key.is_true() ? "true" : "false";
        out_.edge(EdgeKind::Entry, target,
                  out_.name(key.is_boolean() ? truth : type_name(type_of(key))));
      }
    }
  }

  [[gnu::noinline]] void write_other(Object& object, std::size_t size) {
    switch (object.tag) {
      case Tag::ShortString:
      case Tag::LongString:
        begin(ObjectKind::String, object, size);
        return out_.text(static_cast<String&>(object).view());
      case Tag::LuaFunction: return write_function(static_cast<LuaFunction&>(object), size);
      case Tag::NativeClosure: {
        begin(ObjectKind::Function, object, size);
        std::uint8_t number = 0;
        for (const Value& upvalue : static_cast<NativeClosure&>(object).upvalues()) {
          refer(EdgeKind::Upvalue, upvalue, out_.numeral(++number));
        }
        return;
      }
      case Tag::Upvalue:
        begin(ObjectKind::Upvalue, object, size);
        return refer(EdgeKind::Content, *static_cast<Upvalue&>(object).location);
      case Tag::Userdata: {
        auto& userdata = static_cast<Userdata&>(object);
        begin(ObjectKind::Userdata, object, size);
        if (userdata.metatable != nullptr)
          out_.edge(EdgeKind::Metatable, id_of(userdata.metatable));
        std::uint32_t number = 0;
        for (const Value& value : userdata.user_values())
          refer(EdgeKind::UserValue, value, ++number);
        return;
      }
      case Tag::Thread: return write_thread(static_cast<Thread&>(object), size);
      case Tag::Prototype: return write_prototype(static_cast<Prototype&>(object), size);
      default: {
        const auto& shape = static_cast<Shape&>(object);
        begin(ObjectKind::Internal, object, size);
        refer_internally("layout", shape.parent);
        for (int slot = shape.parent->count; slot < shape.count; ++slot)
          refer_internally("key", shape.keys[slot]);
      }
    }
  }

  void write_function(LuaFunction& function, std::size_t size) {
    const Label label = label_of(*function.prototype);
    out_.object(ObjectKind::Function, id_of(&function), size);
    out_.named(label.name);
    out_.defined_at(label.place);
    if (knows_sites_) write_site(function);
    const UpvalueInfo* info = function.prototype->upvalues.data();
    for (const Upvalue* upvalue : function.upvalues()) {
      const HeapWriter::Name name = name_of(info++->name);
      if (upvalue != nullptr) out_.edge(EdgeKind::Upvalue, id_of(upvalue), name);
    }
    refer_internally("code", function.prototype);
  }

  void write_prototype(const Prototype& prototype, std::size_t size) {
    begin(ObjectKind::Code, prototype, size);
    refer_internally("source", prototype.source);
    refer_internally("name", prototype.name);
    for (const Value& constant : prototype.constants) refer_internally("constant", constant);
    for (const Prototype* child : prototype.children) refer_internally("code", child);
    for (const TableSite& site : prototype.table_sites) refer_internally("layout", site.shape);
    for (const UpvalueInfo& upvalue : prototype.upvalues) refer_internally("name", upvalue.name);
    for (const LocalInfo& local : prototype.locals) refer_internally("name", local.name);
    for (const OperandName& operand : prototype.operand_names)
      refer_internally("name", operand.name);
  }

  void write_thread(Thread& thread, std::size_t size) {
    begin(ObjectKind::Coroutine, thread,
          size + (thread.stack_size * sizeof(Value)) +
              ((thread.frames_end - thread.frames) * sizeof(Frame)));
    if (thread.frame == nullptr) return;
    for (const Upvalue* open = thread.open_upvalues; open != nullptr; open = open->next_open()) {
      refer_internally("captured variable", open);
    }
    // A frame has the slots from its function up to the next frame's.
    const auto end_of = [&](const Frame* frame) {
      return frame == thread.frame ? thread.top : frame[1].base - 1;
    };
    for (const Value* slot = thread.stack; slot < end_of(thread.frames); ++slot)
      refer_internally("stack", *slot);
    for (const Frame* frame = thread.frames + 1; frame <= thread.frame; ++frame)
      out_.edge(EdgeKind::Frame, id_of(frame));
    const bool has_returned_chunk = &thread == vm_.main_thread && returned_.function != nullptr;
    if (has_returned_chunk) out_.edge(EdgeKind::Frame, id_of(thread.frames));

    for (const Frame* frame = thread.frames + 1; frame <= thread.frame; ++frame) {
      Prototype* prototype = frame->is_lua() ? &frame->prototype() : nullptr;
      write_frame(frame, {frame->base - 1, std::max(end_of(frame), frame->base)}, prototype,
                  prototype != nullptr ? prototype->index_of(frame->pc) : 0);
    }
    if (!has_returned_chunk) return;
    write_frame(thread.frames, {thread.stack + returned_.base - 1, thread.stack + returned_.end},
                returned_.function->prototype, returned_.instruction);
  }

  // `slots` start with the function.
  void write_frame(const void* identity, std::span<const Value> slots, Prototype* prototype,
                   std::uint32_t instruction) {
    out_.object(ObjectKind::Frame, id_of(identity), 0);
    out_.named(prototype != nullptr ? label_of(*prototype).name : out_.name("a C function"));
    if (prototype != nullptr && instruction < prototype->lines.size()) {
      out_.defined_at(out_.place(profiler_.definition(stack_.function_of(*prototype)),
                                 static_cast<std::uint32_t>(prototype->line_at(instruction))));
    }
    refer_internally("function", slots.front());
    for (int number = 0; const Value& value : slots.subspan(1)) {
      const LocalInfo* local = prototype != nullptr && value.is_object()
                                   ? prototype->find_local(instruction, number)
                                   : nullptr;
      refer(EdgeKind::Local, value,
            name_of(local != nullptr ? local->name : nullptr, "(temporary)"));
      ++number;
    }
  }

  Vm& vm_;
  profiler::Engine& profiler_;
  VmStack& stack_;
  HeapWriter out_;
  const bool knows_sites_;
  const HeapWriter::Name shape_name_ = out_.name("layout");
  ReturnedChunk returned_;
  profiler::HashMap<const Prototype*, Label> labels_;
};

}  // namespace

void walk_heap(Vm& vm, profiler::Engine& profiler, VmStack& stack, bool is_closing,
               const profiler::HeapSnapshot::Emit& emit) {
  HeapWalk(vm, profiler, stack, emit).run(is_closing);
}

}  // namespace perilune::probes
