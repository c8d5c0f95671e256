#include "profiler/system/files/file_threads.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <future>

#include "profiler/system/files/file.h"

namespace perilune::profiler {
namespace {

TEST(FileThreads, KeepTheirDescriptorsApartFromThePrograms) {
  const int programs = open("/dev/null", O_RDONLY);
  const File own = File::open("/dev/zero", File::Use::Read);
  std::array<char, 4> bytes{};
  EXPECT_EQ(own.read(bytes), 4);
  run_on_file_thread([&] {
    const File next = File::open("/dev/zero", File::Use::Read);
    EXPECT_NE(File::borrow(programs).status().value_or(FileStatus{}).identity,
              status_of("/dev/null")->identity);
    EXPECT_EQ(File::copy_of_programs(programs).status()->identity,
              status_of("/dev/null")->identity);
  });
  EXPECT_NE(File::borrow(own.number()).status().value_or(FileStatus{}).identity,
            own.status()->identity);
  close(programs);
}

TEST(FileThreads, PassOnErrnoAndExceptions) {
  EXPECT_FALSE(File::open("/no such file", File::Use::Read));
  EXPECT_EQ(errno, ENOENT);
  EXPECT_THROW(run_on_file_thread([] { throw std::bad_alloc(); }), std::bad_alloc);
}

TEST(FileThreads, AFileOfTheParentIsClosedToAForkedChild) {
  const File own = File::open("/dev/zero", File::Use::Read);
  std::array<char, 4> bytes{};
  const pid_t child = fork();
  if (child == 0) _exit(own.read(bytes) == -1 && errno == EBADF ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST(BackgroundJob, ThatIsStuckHoldsUpNoOther) {
  std::promise<void> release, stuck, ran;
  BackgroundJob slow, quick;
  ASSERT_TRUE(slow.start(0, [&, released = release.get_future().share()] {
    stuck.set_value();
    released.wait();
    return kNoDeadline;
  }));
  stuck.get_future().wait();
  ASSERT_TRUE(quick.start(kNoDeadline, [&] { return ran.set_value(), kNoDeadline; }));
  quick.wake();
  ran.get_future().wait();
  EXPECT_TRUE(File::open("/dev/null", File::Use::Read));
  release.set_value();
}

}  // namespace
}  // namespace perilune::profiler
