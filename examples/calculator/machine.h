// A small stack language, with everything that it takes to be profiled.
//
// Each line defines a word: `square dup *`. A word's body has numbers, other words, and
// `+ - * < dup swap drop box`; `?` leaves the word if the top of the stack was not zero.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "profiler/core/profiler.h"

namespace calculator {

namespace profiler = perilune::profiler;

class Machine final : private profiler::Runtime {
 public:
  // These throw `std::exception` for a bad program.
  explicit Machine(const std::string& program);
  std::int64_t run(const std::string& word);

  profiler::Profiler& profiling() { return *profiler_; }

 private:
  struct Word;
  struct Step {
    char operation = 0;  // 'n' pushes `number`, and 'c' calls `callee`.
    std::int64_t number = 0;
    const Word* callee = nullptr;
    profiler::CallCounter* calls = nullptr;
  };
  struct Word {
    profiler::FunctionId id{};
    std::uint32_t line = 0;
    std::vector<Step> steps;
  };

  Step compile(const Word& word, const std::string& token);
  void call(const Word& word, profiler::CallCounter& calls);
  bool execute(const Step& step);
  std::int64_t pop();
  void box(std::int64_t number);

  void walk_stack(profiler::StackWalk& walk) override;

  std::unique_ptr<profiler::Profiler> profiler_ =
      profiler::Profiler::create(*this, {.program = "calculator", .allocation_types = {"box"}});
  std::map<std::string, Word> words_;
  std::vector<const Word*> frames_;
  std::vector<std::int64_t> values_;
  std::vector<std::unique_ptr<std::int64_t>> boxes_;
  std::size_t allocation_gap_ = 0;
};

}  // namespace calculator
