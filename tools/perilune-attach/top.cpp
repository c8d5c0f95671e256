// `--top`: a table of the last few seconds, drawn again and again.
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <cstdio>
#include <deque>

#include "profiler/capture/part_sum.h"
#include "profiler/report/key_figures.h"
#include "profiler/report/views.h"
#include "tools/perilune-attach/actions.h"

namespace perilune::attach {
namespace {

using profiler::Weight;

constexpr profiler::Nanoseconds kShownTime = 5 * profiler::kSecond;
constexpr profiler::Nanoseconds kBetweenDrawings = profiler::kSecond / 2;
constexpr int kRowsAroundTable = 8, kRowsWithoutTerminal = 28;

// A screen of its own, and keys without Enter, for as long as it exists. Without a terminal, each
// drawing just follows the last.
class Screen {
 public:
  Screen() {
    if (is_terminal_) std::fputs("\x1b[?1049h\x1b[?25l\x1b[?7l", stdout);
    has_keys_ = is_terminal_ && tcgetattr(STDIN_FILENO, &saved_) == 0;
    termios keys = saved_;
    keys.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
    keys.c_cc[VMIN] = keys.c_cc[VTIME] = 0;
    if (has_keys_) tcsetattr(STDIN_FILENO, TCSANOW, &keys);
  }
  Screen(const Screen&) = delete;
  ~Screen() {
    if (has_keys_) tcsetattr(STDIN_FILENO, TCSANOW, &saved_);
    if (is_terminal_) std::fputs("\x1b[?7h\x1b[?25h\x1b[?1049l", stdout);
    std::fflush(stdout);
  }

  // 0 if none was pressed.
  [[nodiscard]] char key() const {
    char pressed = 0;
    return has_keys_ && read(STDIN_FILENO, &pressed, 1) == 1 ? pressed : '\0';
  }
  [[nodiscard]] static int rows() {
    winsize size{};
    const bool is_known = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0;
    return is_known ? size.ws_row : kRowsWithoutTerminal;
  }
  void draw(const std::string& text) const {
    std::fputs(((is_terminal_ ? "\x1b[H\x1b[J" : "\n") + text).c_str(), stdout);
    std::fflush(stdout);
  }

 private:
  bool is_terminal_ = isatty(STDOUT_FILENO) != 0;
  bool has_keys_ = false;
  termios saved_{};
};

struct Table {
  std::deque<profiler::CapturePart> parts;
  Weight weight = Weight::Time;
  bool shows_lines = false;

  [[nodiscard]] std::string text(const std::string& title) const {
    profiler::TextPage page(wants_colour(profiler::ProgramStream::standard_output()));
    profiler::PartSum sum(0, {});
    for (const profiler::CapturePart& part : parts) sum.add(part).IgnoreError();
    const profiler::Profile profile = sum.result().value_or(profiler::Profile());
    page.heading(title, profile.mode ? profile.vm + ", the last 5 s" : "waiting for it to run Lua");
    page.line("q quit   w wall time   c CPU time   a allocations   l lines or functions",
              profiler::Tone::Faint);
    const auto rows = static_cast<std::size_t>(std::max(Screen::rows() - kRowsAroundTable, 1));
    const auto print = shows_lines ? profiler::print_costliest_lines : profiler::print_top_view;
    if (profile.mode) print(profile, {.weight = weight, .top = rows}, page);
    return page.text();
  }

  void forget_older_parts() {
    std::erase_if(parts, [](const profiler::CapturePart& part) {
      const profiler::Profile& profile = part.profile;
      return profile.start_unix_ns + profile.stretch.until_ns < profiler::unix_now() - kShownTime;
    });
  }
};

}  // namespace

absl::Status show_top(Target& target, const Request& request) {
  const profiler::Nanoseconds end =
      request.length ? profiler::steady_now() + *request.length : profiler::kNoDeadline;
  const std::string title = target.process().command_line();
  target.ask(profiler::AttachPoint::Task::Profile,
             request.targets_flags + " --profile-max-events=0");
  const Screen screen;
  Table table{.parts = {}, .weight = request.config.weight};
  for (profiler::Nanoseconds next = 0; profiler::steady_now() < end && pause_briefly();) {
    const absl::StatusOr<std::vector<Message>> messages = target.poll();
    if (!messages.ok()) return messages.status();
    for (const Message& message : *messages) {
      using Kind = profiler::VisitMessage::Kind;
      if (message.kind == Kind::Failure) return absl::UnavailableError(message.bytes);
      if (message.kind != Kind::Part) continue;
      if (auto part = part_in(message)) table.parts.push_back(*std::move(part));
    }
    const char key = screen.key();
    if (key == 'q') break;
    if (key == 'l') table.shows_lines = !table.shows_lines;
    if (key == 'w') table.weight = Weight::Time;
    if (key == 'c') table.weight = Weight::Cpu;
    if (key == 'a') table.weight = Weight::AllocBytes;
    if (key == 0 && profiler::steady_now() < next) continue;
    table.forget_older_parts();
    screen.draw(table.text(title));
    next = profiler::steady_now() + kBetweenDrawings;
  }
  return absl::OkStatus();
}

}  // namespace perilune::attach
