#include "profiler/native/unwinder.h"

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <cstring>
#include <memory>
#include <random>
#include <vector>

#include <algorithm>
#include "profiler/native/builtin_frames.h"

namespace perilune::profiler {
namespace {

template <typename Pointer>
std::uintptr_t address_of(Pointer pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

std::vector<std::uintptr_t> functions_in(const Unwinder& unwinder,
                                         std::span<const MachineFrame> frames) {
  std::vector<std::uintptr_t> functions;
  for (const MachineFrame frame : frames) {
    const LoadedObject* object = unwinder.object_of(frame);
    functions.push_back(object != nullptr ? object->start + frame.function : 0);
  }
  return functions;
}

[[gnu::noinline]] void recurse(int depth, Unwinder& unwinder, MachineStack& stack) {
  if (depth == 1) return unwinder.walk_from_here(stack);
  recurse(depth - 1, unwinder, stack);
}

class Unwinding : public testing::Test {
  void SetUp() override {
    MemoryReader memory;
    memory.start_afresh();
    if (!memory.read<char>(address_of(&recurse)) && errno == ENOSYS) {
      GTEST_SKIP() << "There is no process_vm_readv, as under qemu-user.";
    }
  }
};

TEST_F(Unwinding, ReachesTheFirstFunctionByEitherWayOfFindingObjects) {
  for (const auto method : {ObjectFinder::Method::Fastest, ObjectFinder::Method::LoadersList}) {
    const auto unwinder = std::make_unique<Unwinder>(ObjectFinder(method));
    MachineStack stack{};
    recurse(5, *unwinder, stack);
    EXPECT_TRUE(stack.is_whole);
    EXPECT_EQ(std::ranges::count(functions_in(*unwinder, stack.frames()), address_of(&recurse)), 5);
  }
}

TEST_F(Unwinding, CutsADeepStack) {
  const auto unwinder = std::make_unique<Unwinder>(ObjectFinder());
  MachineStack stack{};
  recurse(500, *unwinder, stack);
  EXPECT_FALSE(stack.is_whole);
  EXPECT_EQ(stack.size, MachineStack::kMostFrames);
}

TEST_F(Unwinding, SurvivesAnyRegistersAndStack) {
  const auto unwinder = std::make_unique<Unwinder>(ObjectFinder());
  std::mt19937_64 random(1);
  std::vector<std::uintptr_t> words(4096);
  const auto any_word = [&]() -> std::uintptr_t {
    switch (random() % 4) {
      case 0: return random();
      case 1: return address_of(&words[random() % words.size()]);
      case 2: return address_of(&recurse) + (random() % 100'000);
      default: return address_of(&getpid) - (random() % 500'000);
    }
  };
  std::ranges::generate(words, any_word);
  std::size_t longest = 0;
  for (int i = 0; i < 2000; ++i) {
    MachineState state{};
    std::ranges::generate(state.registers, any_word);
    state.instruction = any_word();
    MachineStack stack{};
    unwinder->walk(state, stack);
    longest = std::max(longest, stack.size);
  }
  EXPECT_GT(longest, 3U);
}

TEST_F(Unwinding, SurvivesDamagedTables) {
  const auto memory = std::make_unique<MemoryReader>();
  memory->start_afresh();
  void* library = dlopen(NATIVE_FIXTURES "/alpha.so", RTLD_NOW);
  const std::uintptr_t function = address_of(dlsym(library, "plugin_run"));
  LoadedObject object;
  ASSERT_TRUE(ObjectFinder().find(function, *memory, object));
  // The tables follow their index, and hold only distances, so a copy works as well.
  std::vector<std::uint8_t> sound(256);
  ASSERT_TRUE(memory->copy(object.unwind_index, sound.data(), sound.size()));
  const std::uintptr_t distance = function + 4 - object.unwind_index;
  std::mt19937 random(1);
  int found = 0;
  constexpr int kTries = 2000;
  for (int i = 0; i < kTries; ++i) {
    std::vector<std::uint8_t> copy = sound;
    for (int j = 0; j < 4; ++j) copy[random() % copy.size()] = static_cast<std::uint8_t>(random());
    object.unwind_index = address_of(copy.data());
    memory->start_afresh();
    if (find_frame_rules(*memory, object, object.unwind_index + distance)) ++found;
  }
  EXPECT_GT(found, 0);
  EXPECT_LT(found, kTries);
  dlclose(library);
}

TEST_F(Unwinding, EndsAtAnInterpreterInAnotherObjectFile) {
  void* interpreter = dlopen(NATIVE_FIXTURES "/interpreter.so", RTLD_NOW);
  void* plugin = dlopen(NATIVE_FIXTURES "/alpha.so", RTLD_NOW);
  const void* interpret = dlsym(interpreter, "interpret");
  const auto* run = static_cast<const char*>(dlsym(plugin, "plugin_run"));
  const auto unwinder = std::make_unique<Unwinder>(ObjectFinder());
  const auto frame_at = [&](const void* code) {
    MachineStack alone{};
    unwinder->walk({.registers = {}, .instruction = address_of(code)}, alone);
    return alone.room[0];
  };
  const MachineFrame callee = frame_at(run), caller = frame_at(interpret);
  const MachineFrame host = frame_at(reinterpret_cast<const void*>(&getpid));

  // The builtin is some other function of the plugin, which has left by a tail call.
  BuiltinFrames builtin(*unwinder, run + 1, interpret);
  EXPECT_EQ(builtin.within({3, true, {callee, caller, host}}).size(), 1U);
  EXPECT_EQ(builtin.within({4, true, {caller, callee, caller, host}}).size(), 2U);
  EXPECT_EQ(builtin.within({2, true, {caller, host}}).size(), 0U);
  EXPECT_EQ(builtin.within({1, true, {host}}).size(), 0U);
  dlclose(plugin);
  dlclose(interpreter);
}

}  // namespace
}  // namespace perilune::profiler
