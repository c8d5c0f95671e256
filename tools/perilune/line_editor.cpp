#include "tools/perilune/line_editor.h"

#include <dlfcn.h>
#include <unistd.h>

#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace perilune {

LineEditor::~LineEditor() { std::free(line_); }

void LineEditor::load_library() {
  if (isatty(STDIN_FILENO) == 0 || isatty(STDOUT_FILENO) == 0) return;
  void* library = dlopen("libedit.so.2", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) library = dlopen("libedit.so.0", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return;
  // ~/.editrc has sections by this name.
  if (void* name = dlsym(library, "rl_readline_name")) *static_cast<const char**>(name) = "lua";
  read_line_ = reinterpret_cast<decltype(read_line_)>(dlsym(library, "readline"));
  add_history_ = reinterpret_cast<decltype(add_history_)>(dlsym(library, "add_history"));
}

const char* LineEditor::read_unedited(const char* prompt) {
  std::fputs(prompt, stdout);
  std::fflush(stdout);
  std::size_t capacity = 0;
  if (getline(&line_, &capacity, stdin) < 0) return nullptr;
  line_[std::strcspn(line_, "\n")] = '\0';
  // Input that no terminal has shown is echoed, so that the output reads as a session.
  if (isatty(STDIN_FILENO) == 0) std::puts(line_);
  std::fflush(stdout);
  return line_;
}

const char* LineEditor::read(const char* prompt) {
  if (!std::exchange(started_, true)) load_library();
  std::free(std::exchange(line_, nullptr));
  if (read_line_ == nullptr) return read_unedited(prompt);
  // libedit drops what the locale can't decode, and Lua code runs in the "C" locale.
  const locale_t users = newlocale(LC_CTYPE_MASK, "", nullptr);
  const locale_t scripts = uselocale(users);
  line_ = read_line_(prompt);
  uselocale(scripts);
  if (users != nullptr) freelocale(users);
  return line_;
}

void LineEditor::remember(const char* entry) const {
  if (add_history_ != nullptr && entry[0] != '\0') add_history_(entry);
}

}  // namespace perilune
