#include "matching/templates.hpp"

#include <utility>

#include "store/files.hpp"

namespace matchbench::matching {

std::string content_of(const Samples& samples, std::uint32_t row) {
  return samples.contents.empty() ? read_whole_file(samples.paths[row]) : samples.contents[row];
}

TemplateTable::TemplateTable(std::shared_ptr<const Samples> samples, std::uint32_t flags)
    : samples_(std::move(samples)), flags_(flags) {
  for (const std::uint32_t role : {MB_ROLE_REFERENCE, MB_ROLE_PROBE}) {
    templates_[kept_role(role)].resize(samples_->count);
  }
}

SampleView TemplateTable::view(std::uint32_t row) const {
  if (by_index()) return {{}, row};
  return {content_of(*samples_, row)};
}

std::vector<Slot> TemplateTable::lacking(const Pairs& pairs) const {
  std::vector<std::array<bool, 2>> needed(samples_->count);
  for (const std::uint32_t role : {MB_ROLE_REFERENCE, MB_ROLE_PROBE}) {
    for (const auto row : rows_in_role(pairs, role)) needed[row][kept_role(role)] = !at({role, row}).tried;
  }
  std::vector<Slot> slots;
  for (const std::uint32_t role : {MB_ROLE_REFERENCE, MB_ROLE_PROBE}) {
    for (std::uint32_t row = 0; row < needed.size(); ++row) {
      if (needed[row][role]) slots.push_back({role, row});
    }
  }
  return slots;
}

const Template* TemplateTable::usable(Slot slot) const {
  const Template& found = at(slot);
  return found.made() && !set_aside_.contains(slot) ? &found : nullptr;
}

std::string TemplateTable::cause(std::uint32_t row) const {
  for (const Slot slot : {Slot{MB_ROLE_REFERENCE, row}, Slot{MB_ROLE_PROBE, row}}) {
    if (at(slot).outcome != Outcome::done) return at(slot).cause;
    if (const auto found = set_aside_.find(slot); found != set_aside_.end()) return found->second;
  }
  return {};
}

void TemplateTable::store(Slot slot, Outcome outcome, std::string_view content, double seconds) {
  Template& kept = at(slot) = {.tried = true, .outcome = outcome, .seconds = seconds};
  if (outcome != Outcome::done) {
    kept.cause = content;
    return;
  }
  kept.hash = hash_bytes(content);
  const std::scoped_lock lock(mutex_);
  kept.bytes = memory_.keep(content);
}

void TemplateTable::release() {
  memory_ = {};
  for (auto& role : templates_) {
    for (Template& held : role) held.bytes.data = nullptr;
  }
}

std::vector<std::uint32_t> rows_in_role(const Pairs& pairs, std::uint32_t role) {
  const Samples& side = role == MB_ROLE_PROBE ? *pairs.probes : *pairs.references;
  std::vector<bool> used(side.count, !pairs.listed);
  for (const auto entry : role == MB_ROLE_PROBE ? pairs.probe : pairs.reference) used[entry] = true;
  std::vector<std::uint32_t> rows;
  for (std::size_t i = 0; i < side.count; ++i) {
    if (used[i]) rows.push_back(side.rows[i]);
  }
  std::ranges::sort(rows);
  return rows;
}

void FailedPairs::add(Cell rows, const std::string& cause) {
  const std::scoped_lock lock(mutex_);
  if (cut_short_ && rows > listed_.rbegin()->first) return;
  listed_.try_emplace(rows, cause);
  if (listed_.size() <= most_listed) return;
  listed_.erase(std::prev(listed_.end()));
  cut_short_ = true;
}

}  // namespace matchbench::matching
