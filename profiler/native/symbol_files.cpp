#include "profiler/native/symbol_files.h"

#include <map>
#include <string>

#include "absl/strings/str_cat.h"
#include "profiler/system/files/file_threads.h"
#include "profiler/system/locks.h"
#include "profiler/system/symbol_table.h"
#include "profiler/system/threads.h"

namespace perilune::profiler {
namespace {

// Reading takes a few milliseconds. After this long, nobody waits until the reader has caught up.
#ifdef PERILUNE_SANITIZED
// Unoptimised and instrumented, sorting the symbols alone takes longer than the usual limit.
constexpr Nanoseconds kPatienceWithDisk = 10 * kSecond;
#else
constexpr Nanoseconds kPatienceWithDisk = kSecond / 4;
#endif
// Only a program that keeps loading new libraries has more. All are then read again as needed.
constexpr std::size_t kMostSymbolFiles = 256;

}  // namespace

class SymbolFiles::Reader {
 public:
  using Table = std::shared_ptr<const SymbolTable>;

  Reader() = default;
  Reader(const Reader&) = delete;
  ~Reader() { job_.abandon(); }

  // Null if it can't be had now.
  Table table_of(const char* path, const FileVersion& version) {
    Files& files = *files_;
    Lock lock(files.mutex);
    const auto is_read = [&] { return !files.wanted.contains(version); };
    if (!files.tables.contains(version) && is_read()) {
      if (!has_job_) has_job_ = job_.start(kNoDeadline, [all = files_] { return all->read(); });
      if (!has_job_) return nullptr;
      if (files.wanted.empty()) files.patience_ends = steady_now() + kPatienceWithDisk;
      files.wanted.emplace(version, path);
      job_.wake();
    }
    files.changed.wait_until(lock, files.patience_ends, is_read);
    const auto found = files.tables.find(version);
    return found != files.tables.end() ? found->second : nullptr;
  }

 private:
  // The job owns these too, since nobody waits for its end.
  struct Files {
    Nanoseconds read() noexcept {
      Lock lock(mutex);
      while (!wanted.empty()) {
        const auto next = wanted.begin();
        lock.unlock();
        Table table = read_one(next->second, next->first);
        lock.lock();
        if (tables.size() >= kMostSymbolFiles) tables.clear();
        try {
          tables.emplace(next->first, std::move(table));
        } catch (const std::bad_alloc&) {
          // It will be asked for again.
        }
        wanted.erase(next);
        changed.notify_all();
      }
      return kNoDeadline;
    }

    static Table read_one(const std::string& path, const FileVersion& version) noexcept try {
      std::optional<SymbolTable> table = SymbolTable::read(path, version);
      return table ? std::make_shared<SymbolTable>(*std::move(table)) : nullptr;
    } catch (const std::bad_alloc&) {
      return nullptr;
    }

    Mutex mutex;  // Never held while a file is read.
    Condition changed;
    std::map<FileVersion, std::string> wanted;  // Only the job removes one.
    std::map<FileVersion, Table> tables;
    Nanoseconds patience_ends = 0;
  };

  std::shared_ptr<Files> files_ = std::make_shared<Files>();
  BackgroundJob job_;
  bool has_job_ = false;
};

struct SymbolFiles::Shared : PerProcess<Shared> {
  Mutex mutex;
  std::weak_ptr<Reader> reader;
};

SymbolFiles::SymbolFiles() : shared_(Shared::get()) {
  const Lock lock(shared_.mutex);
  reader_ = shared_.reader.lock();
  if (!reader_) shared_.reader = reader_ = std::make_shared<Reader>();
}

SymbolFiles::~SymbolFiles() {
  // The parent's reader may have been in the middle of a change, so it is never destroyed.
  if (!shared_.is_current()) std::construct_at(&reader_);
}

std::optional<Function> SymbolFiles::function_at(const LoadedObject& object,
                                                 std::uintptr_t address) {
  if (!object.version) return std::nullopt;
  const std::string path = object.path.data();
  const std::uint64_t within = address - object.bias;
  std::optional<SymbolTable::Symbol> symbol;
  if (*object.version != FileVersion{}) {
    const Reader::Table table = reader_->table_of(path.c_str(), *object.version);
    if (!table) return std::nullopt;
    symbol = table->find(within);
  }
  if (!symbol) {
    symbol = {within, absl::StrCat(path.substr(path.rfind('/') + 1), "+0x", absl::Hex(within))};
  }
  return Function{.kind = FunctionKind::Native,
                  .name = std::move(symbol->name),
                  .source = path,
                  .ordinal = static_cast<std::uint32_t>(symbol->address)};
}

}  // namespace perilune::profiler
