// Before the tiles: one template that breaks every comparison should cost one fault, not thousands.
#include <algorithm>
#include <cmath>

#include "matching/cached/work.hpp"
#include "store/packing.hpp"

namespace matchbench::matching {
namespace {

/// A template is set aside only if it faults against this many others, each of which works with another.
constexpr std::size_t witness_count = 3;

/// The distinct templates in each role, in the table's order.
struct Candidates {
  std::array<std::vector<const Template*>, 2> in_role;
  std::array<std::vector<std::uint32_t>, 2> rows;
  Hash key;

  Candidates(const TemplateTable& table, const Pairs& pairs) {
    Key all;
    for (const std::uint32_t role : {MB_ROLE_REFERENCE, MB_ROLE_PROBE}) {
      rows[role] = rows_in_role(pairs, role);
      std::set<Hash> seen;
      for (const auto row : rows[role]) {
        const Template& made = table.at({role, row});
        if (!made.made() || !seen.insert(made.hash).second) continue;
        in_role[role].push_back(&made);
        all.add(made.hash);
      }
      all.add(role);
    }
    key = all.hash();
  }
};

struct Witnesses {
  std::vector<double> seconds;
  std::array<std::vector<const Template*>, 2> in_role;
};

/// A poisonous template can fault once in each role, and a witness may have a bad pair of its own.
void check_vetting_faults(const Work& work, std::size_t faults, const std::string& cause) {
  if (faults > 2 * work.budget.allowed() + 2) work.budget.give_up(cause);
  work.budget.warn_early(faults, cause);
}

Witnesses find_witnesses(Work& work, const Candidates& candidates, Caller& caller) {
  const auto& probes = candidates.in_role[MB_ROLE_PROBE];
  const auto& references = candidates.in_role[MB_ROLE_REFERENCE];
  Witnesses found;
  std::set<const Template*> doubted;
  std::size_t faults = 0;
  std::string last_cause;
  const std::size_t tries = std::max(probes.size(), references.size());
  // Neighbours first. If it scores none of them, it may still score a sample against itself.
  for (std::size_t i = 0;
       i < (found.seconds.empty() ? 2 * tries : tries) && found.seconds.size() < timed_pairs; ++i) {
    std::array<const Template*, 2> pair{};
    pair[MB_ROLE_PROBE] = probes[i % probes.size()];
    pair[MB_ROLE_REFERENCE] = references[(i < tries ? i + 1 : i) % references.size()];
    if (doubted.contains(pair[0]) || doubted.contains(pair[1])) continue;
    const BatchScores result =
        caller.score({{pair[0]->bytes, pair[1]->bytes}, {MB_ROLE_PROBE}, {MB_ROLE_REFERENCE}});
    if (!result.failures.empty() && result.failures.at(0).outcome == Outcome::fault) {
      doubted.insert(pair.begin(), pair.end());
      check_vetting_faults(work, ++faults, result.failures.at(0).content);
    }
    if (!result.failures.empty()) last_cause = result.failures.at(0).content;
    if (std::isnan(result.scores[0])) continue;
    found.seconds.push_back(result.seconds);
    for (const std::uint32_t role : {MB_ROLE_REFERENCE, MB_ROLE_PROBE}) {
      auto& chosen = found.in_role[role];
      if (chosen.size() < witness_count && std::ranges::count(chosen, pair[role]) == 0)
        chosen.push_back(pair[role]);
    }
  }
  if (found.seconds.empty() && !last_cause.empty() && tries > witness_count) {
    throw MatcherFailure("gave no score for any pair tried; the last: " + last_cause);
  }
  return found;
}

/// The first witnesses were scored against each other.
std::optional<PairBatch> control_pair(const Candidates& candidates, const std::array<Hash, 2>& hashes) {
  PairBatch batch{{}, {MB_ROLE_PROBE}, {MB_ROLE_REFERENCE}};
  for (const std::uint32_t role : {MB_ROLE_REFERENCE, MB_ROLE_PROBE}) {
    const auto found = std::ranges::find(candidates.in_role[role], hashes[role], hash_of);
    if (found == candidates.in_role[role].end()) return std::nullopt;
    batch.templates.push_back((*found)->bytes);
  }
  return batch;
}

/// Those of `suspects` that fault in `role` against `witness`, with the cause.
std::map<Hash, std::string> faulting(Work& work, std::span<const Template* const> suspects,
                                     std::uint32_t role, const Template& witness) {
  constexpr std::size_t chunk = 256;
  std::map<Hash, std::string> found;
  std::mutex mutex;
  work.crew.for_each((suspects.size() + chunk - 1) / chunk, [&](Caller& caller, std::size_t i) {
    const auto part = suspects.subspan(i * chunk, std::min(chunk, suspects.size() - i * chunk));
    PairBatch batch{{witness.bytes}, {}, {0}};
    for (const Template* suspect : part) {
      batch.probes.push_back(static_cast<std::uint32_t>(batch.templates.size()));
      batch.templates.push_back(suspect->bytes);
    }
    if (role == MB_ROLE_REFERENCE) std::swap(batch.probes, batch.references);
    caller.score(batch, [&](std::size_t first, std::size_t /*count*/, const Reply& reply) {
      if (reply.outcome != Outcome::fault) return;
      const std::scoped_lock lock(mutex);
      found[part[first]->hash] = reply.content;
      check_vetting_faults(work, found.size(), reply.content);
    });
  });
  return found;
}

/// The entry holds the times, the hashes of a pair that was scored, and then each poisonous template's role,
/// hash and cause.
std::string vet_afresh(Work& work, const Candidates& candidates) {
  Witnesses witnesses;
  if (!candidates.in_role[0].empty() && !candidates.in_role[1].empty()) {
    work.crew.for_each(
        1, [&](Caller& caller, std::size_t) { witnesses = find_witnesses(work, candidates, caller); });
  }
  std::array<Hash, 2> control{};
  if (!witnesses.seconds.empty()) control = {witnesses.in_role[0][0]->hash, witnesses.in_role[1][0]->hash};
  work.control = control_pair(candidates, control);
  Packer entry;
  entry.array(witnesses.seconds).value(control);
  for (const std::uint32_t role : {MB_ROLE_REFERENCE, MB_ROLE_PROBE}) {
    if (witnesses.in_role[1 - role].size() < witness_count) continue;
    auto suspects = candidates.in_role[role];
    std::map<Hash, std::string> causes;
    for (const Template* witness : witnesses.in_role[1 - role]) {
      if (!causes.empty())
        work.crew.for_each(1, [&](Caller& caller, std::size_t) { work.await_comparisons(caller); });
      causes = faulting(work, suspects, role, *witness);
      std::erase_if(suspects, [&](const Template* suspect) { return !causes.contains(suspect->hash); });
    }
    for (const auto& [hash, cause] : causes) entry.value(role).value(hash).text(cause);
  }
  return entry.take();
}

Vetting read_vetting(const std::string& entry, const TemplateTable& table, const Candidates& candidates) {
  Unpacker in(entry);
  Vetting vetting{in.array<double>(), control_pair(candidates, in.value<std::array<Hash, 2>>())};
  while (!in.done()) {
    const auto role = in.value<std::uint32_t>();
    const auto hash = in.value<Hash>();
    const std::string cause = "in every comparison tried: " + std::string(in.text());
    for (const auto row : candidates.rows.at(role)) {
      if (table.at({role, row}).hash == hash) vetting.poisonous.emplace_back(Slot{role, row}, cause);
    }
  }
  return vetting;
}

}  // namespace

std::optional<Vetting> cached_vetting(const Shelves& shelves, const TemplateTable& table,
                                      const Pairs& pairs) {
  const Candidates candidates(table, pairs);
  const auto entry = shelves.cache.get(shelves.scores + "/vetted", candidates.key);
  return entry ? std::optional(read_vetting(*entry, table, candidates)) : std::nullopt;
}

Vetting vet_templates(Work& work, const Pairs& pairs) {
  const Candidates candidates(work.table, pairs);
  const Cache& cache = work.shelves.cache;
  const std::string shelf = work.shelves.scores + "/vetted";
  auto entry = cache.get(shelf, candidates.key);
  const auto claim = entry ? nullptr : cache.claim(work.shelves.scores + "/claims", candidates.key, true);
  if (!entry) entry = cache.get(shelf, candidates.key);
  const bool cached = entry.has_value();
  if (!cached) entry = vet_afresh(work, candidates);
  Vetting vetting = read_vetting(*entry, work.table, candidates);
  for (const auto& [slot, cause] : vetting.poisonous) work.budget.charge({slot.row, slot.row}, cause);
  if (!cached && vetting.control) work.shelves.put(shelf, candidates.key, *entry, !vetting.poisonous.empty());
  return vetting;
}

}  // namespace matchbench::matching
