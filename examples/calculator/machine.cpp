#include "machine.h"

#include <sstream>
#include <stdexcept>

namespace calculator {

Machine::Machine(const std::string& program) {
  std::istringstream lines(program);
  std::uint32_t number = 0;
  for (std::string line, name; std::getline(lines, line);) {
    ++number;
    std::istringstream tokens(line);
    if (!(tokens >> name)) continue;
    Word& word = words_[name];
    word.line = number;
    // Ids and counters last as long as the profiler, so they can be compiled in.
    word.id = profiler_->define({.kind = profiler::FunctionKind::Script,
                                 .name = name,
                                 .source = "program",
                                 .line = number});
    for (std::string token; tokens >> token;) word.steps.push_back(compile(word, token));
  }
}

Machine::Step Machine::compile(const Word& word, const std::string& token) {
  if (const auto callee = words_.find(token); callee != words_.end()) {
    return {'c', 0, &callee->second, &profiler_->call_counter(word.id, callee->second.id, false)};
  }
  static const std::map<std::string, char> kOperations = {
      {"+", '+'},   {"-", '-'},    {"*", '*'},    {"<", '<'},  {"?", '?'},
      {"dup", 'd'}, {"swap", 's'}, {"drop", 'x'}, {"box", 'b'}};
  const auto operation = kOperations.find(token);
  return operation != kOperations.end() ? Step{operation->second} : Step{'n', std::stoll(token)};
}

std::int64_t Machine::run(const std::string& word) {
  const Word& entry = words_.at(word);
  allocation_gap_ = profiler_->allocation_gap();
  call(entry, profiler_->call_counter(profiler::FunctionId::Root, entry.id, false));
  return pop();
}

// A sample that is due is taken just before each change of the stack.
void Machine::call(const Word& word, profiler::CallCounter& calls) {
  const auto position = static_cast<profiler::StackPosition>(frames_.size() + 1);
  const bool traces = profiler_->collecting(profiler::Mode::Trace);
  profiler_->take_sample();
  if (profiler_->collecting(profiler::Mode::Count)) calls.add();
  frames_.push_back(&word);
  if (traces) profiler_->enter(word.id, position);

  for (const Step& step : word.steps) {
    if (!execute(step)) break;
  }

  profiler_->take_sample();
  if (traces) profiler_->exit(position);
  frames_.pop_back();
}

void Machine::walk_stack(profiler::StackWalk& walk) {
  for (auto position = static_cast<profiler::StackPosition>(frames_.size()); position > 0;
       --position) {
    const Word& word = *frames_[position - 1];
    if (!walk.add_frame(word.id, position, word.line)) return;
  }
}

void Machine::box(std::int64_t number) {
  constexpr std::size_t kBytes = sizeof number;
  constexpr profiler::TypeId kBox{0};
  const void* block = boxes_.emplace_back(std::make_unique<std::int64_t>(number)).get();
  if (!profiler_->collecting() || !profiler_->config().track_allocations) return;
  profiler::AllocationCounter* site = nullptr;
  if (profiler_->collecting(profiler::Mode::Count)) {
    const Word& word = *frames_.back();
    site = &profiler_->site_counter(word.id, {word.id, word.line}, kBox);
    site->add(kBytes);
  }
  allocation_gap_ = kBytes <= allocation_gap_
                        ? allocation_gap_ - kBytes
                        : profiler_->allocated(site, kBox, block, kBytes, allocation_gap_);
}

std::int64_t Machine::pop() {
  if (values_.empty()) throw std::runtime_error("the stack is empty");
  const std::int64_t top = values_.back();
  values_.pop_back();
  return top;
}

bool Machine::execute(const Step& step) {
  if (step.operation == 'n') {
    values_.push_back(step.number);
  } else if (step.operation == 'c') {
    call(*step.callee, *step.calls);
  } else {
    const std::int64_t top = pop();
    switch (step.operation) {
      case '?': return top == 0;
      case '+': values_.push_back(pop() + top); break;
      case '-': values_.push_back(pop() - top); break;
      case '*': values_.push_back(pop() * top); break;
      case '<': values_.push_back(pop() < top ? 1 : 0); break;
      case 'd': values_.insert(values_.end(), {top, top}); break;
      case 's': {
        const auto below = pop();
        values_.insert(values_.end(), {top, below});
        break;
      }
      case 'b': box(top); break;
      default: break;
    }
  }
  return true;
}

}  // namespace calculator
