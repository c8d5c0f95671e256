// Lines for the interactive mode. On a terminal they come from libedit, with editing and history;
// it is loaded only then, so that scripts don't pay for it at start-up and it need not be
// installed.
#pragma once

#include <cstddef>

namespace perilune {

class LineEditor {
 public:
  LineEditor() = default;
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;
  ~LineEditor();

  // The line, without its newline, is valid until the next call. Null at the end of input.
  const char* read(const char* prompt);
  void remember(const char* entry) const;

 private:
  void load_library();
  const char* read_unedited(const char* prompt);

  bool started_ = false;
  char* (*read_line_)(const char*) = nullptr;
  int (*add_history_)(const char*) = nullptr;
  char* line_ = nullptr;  // from malloc
};

}  // namespace perilune
