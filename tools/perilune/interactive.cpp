#include "tools/perilune/interactive.h"

#include <cstdio>
#include <string_view>

#include "vm/auxlib/stack_access.h"
#include "vm/interpreter/calls.h"
#include "vm/interpreter/formatting.h"
#include "vm/interpreter/protection.h"

namespace perilune {
namespace {

// Each entry uses the stack from the same slot on: first its text, and above that its chunk and
// then its values. When the text is done with, `print` takes its slot, and so has them as
// arguments.
class Dialogue {
 public:
  Dialogue(const ChunkRunner& runner, LineEditor& editor)
      : runner_(runner.unnamed()), editor_(editor), text_slot_(runner.top()) {}

  // False at the end of input.
  bool take_entry() {
    runner_.drop_from(text_slot_);
    const char* line = ask("_PROMPT", "> ");
    if (line == nullptr) return false;
    // "=x" is how Lua 5.2 asked for a value.
    const bool asks_for_value = line[0] == '=';
    push_formatted(thread(), "%s%s", asks_for_value ? "return " : "",
                   line + (asks_for_value ? 1 : 0));
    const int status = compile("return %s;") == LUA_OK ? LUA_OK : compile_statements();
    editor_.remember(text());
    if (runner_.loaded(status) && runner_.run(text_slot_ + 1, kMultiple)) show_values();
    return true;
  }

 private:
  Thread& thread() const { return runner_.thread(); }
  const char* text() const { return runner_.at(text_slot_).string()->data(); }

  const char* ask(const char* prompt_variable, const char* prompt) const {
    lua_State* L = runner_.state();
    const std::uint32_t top = runner_.top();
    if (lua_getglobal(L, prompt_variable) != LUA_TNIL) {
      prompt = convert_to_text(L, argument_count(L)).data();
    }
    const char* line = editor_.read(prompt);
    runner_.drop_from(top);
    return line;
  }

  // Leaves the chunk or a message just above the text.
  int compile(const char* format) const {
    runner_.drop_from(text_slot_ + 1);
    const std::string_view code = push_formatted(thread(), format, text())->view();
    const int status = luaL_loadbuffer(runner_.state(), code.data(), code.size(), "=stdin");
    runner_.at(text_slot_ + 1) = *--thread().top;
    return status;
  }

  // Asks for more lines for as long as the only fault is that the text ends too soon.
  int compile_statements() const {
    while (true) {
      const int status = compile("%s");
      const bool ends_too_soon =
          status == LUA_ERRSYNTAX && thread().top[-1].string()->view().ends_with("<eof>");
      const char* line = ends_too_soon ? ask("_PROMPT2", ">> ") : nullptr;
      if (line == nullptr) return status;
      const String* longer = push_formatted(thread(), "%s\n%s", text(), line);
      runner_.at(text_slot_) = Value::of(longer);
    }
  }

  void show_values() const {
    if (runner_.top() == text_slot_ + 1) return;
    const Status status = protect(thread(), text_slot_, 0, [this] {
      ensure_stack(thread(), kNativeSlots);
      lua_getglobal(runner_.state(), "print");
      runner_.at(text_slot_) = *--thread().top;
      call(thread(), &runner_.at(text_slot_), 0);
    });
    if (status == Status::Ok) return;
    push_formatted(thread(), "error calling 'print' (%s)", lua_tostring(runner_.state(), -1));
    print_error_on_top(thread(), nullptr);
  }

  ChunkRunner runner_;
  LineEditor& editor_;
  std::uint32_t text_slot_;
};

}  // namespace

void run_interactively(const ChunkRunner& runner, LineEditor& editor) {
  for (Dialogue dialogue(runner, editor); dialogue.take_entry();) {
  }
  std::puts("");
  std::fflush(stdout);
}

}  // namespace perilune
