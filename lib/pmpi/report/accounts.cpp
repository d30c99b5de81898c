#include "accounts.hpp"

namespace typeflat::pmpi {

Sum sum_of(const ByName<Sum>& sums) {
  Sum all;
  for (const auto& [name, sum] : sums.entries) all.merge(sum);
  return all;
}

FileAccount& Accounts::file(std::string_view name) {
  const bool has_room = files.entries.size() < most_accounts || files.entries.contains(name);
  return files[has_room ? name : other_files];
}

void Accounts::close_for_rank() {
  ranks = 1;
  for (auto& [name, account] : files.entries) {
    account.ranks.value = 1;
    account.seconds.total = sum_of(account.calls).seconds;
    account.seconds.most = account.seconds.total;
    seconds.total += account.seconds.total;
    for (Symptoms* const symptoms : {&account.reads, &account.writes}) {
      if (symptoms->apart.calls > 0)
        symptoms->apart_ranges.value = symptoms->apart_upper.value - symptoms->apart_lower.value;
    }
  }
  seconds.most = seconds.total;
}

void Accounts::merge(const Accounts& other) {
  ranks += other.ranks;
  seconds.merge(other.seconds);
  packing.merge(other.packing);
  for (const auto& [name, account] : other.files.entries) merge_into(file(name), account);
}

std::vector<std::pair<std::string, const FileAccount*>> Accounts::ranked_files() const {
  std::vector<std::pair<std::string, const FileAccount*>> ranked;
  ranked.reserve(files.entries.size());
  for (const auto& [name, account] : files.entries) ranked.emplace_back(name, &account);
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& one) { return one.second->seconds.total; });
  return ranked;
}

}  // namespace typeflat::pmpi
