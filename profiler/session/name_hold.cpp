#include "profiler/session/name_hold.h"

#include <filesystem>
#include <map>
#include <set>

#include "profiler/system/locks.h"
#include "profiler/system/threads.h"

namespace perilune::profiler {

// The states of a process share one descriptor for each folder, however many names they hold.
struct NameHold::Holds : PerProcess<Holds> {
  struct InFolder {
    std::shared_ptr<const Folder> folder;
    std::set<std::string> names;
  };

  Mutex mutex;
  std::map<FileStatus::Identity, InFolder> by_folder;
};

std::optional<NameHold> NameHold::take(const std::string& path) {
  NameHold hold;
  const std::filesystem::path file = path;
  const std::optional<FileStatus> status = status_of(file.parent_path());
  if (!status) return hold;
  const auto opened = std::make_shared<const Folder>(file.parent_path());
  hold.holds_ = &Holds::get();
  hold.folder_identity_ = status->identity;
  hold.name_ = file.filename();

  Lock lock(hold.holds_->mutex);
  Holds::InFolder& held = hold.holds_->by_folder[status->identity];
  if (!held.names.insert(hold.name_).second) return std::nullopt;
  if (!held.folder) held.folder = opened;
  hold.folder_ = held.folder;
  lock.unlock();
  if (!hold.folder_->lock_name(hold.name_)) return std::nullopt;
  return hold;
}

NameHold::~NameHold() {
  if (!folder_ || !holds_->is_current()) return;
  folder_->unlock_name(name_);
  const Lock lock(holds_->mutex);
  const auto held = holds_->by_folder.find(folder_identity_);
  held->second.names.erase(name_);
  if (held->second.names.empty()) holds_->by_folder.erase(held);
}

}  // namespace perilune::profiler
