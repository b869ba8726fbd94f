#include "pipeline/over/transactions.hpp"

#include <fmt/core.h>
#include <tbb/parallel_sort.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <tuple>

#include "matchbench/rate.hpp"
#include "protocol/align.hpp"

namespace matchbench {
namespace {

/// An attribute of whole pairs or, failing that, of probes.
class AttemptColumn {
 public:
  AttemptColumn(const Pairs& pairs, const std::string& name) : pairs_(pairs) {
    of_pairs_ = pairs.kinds.attributes.contains(name);
    const Attributes& table = of_pairs_ ? pairs.kinds.attributes : pairs.probes->attributes;
    if (const auto found = table.find(name); found != table.end()) labels_ = &found->second;
  }

  explicit operator bool() const { return labels_ != nullptr; }
  bool of_pairs() const { return of_pairs_; }
  const std::vector<std::string>& names() const { return labels_->names; }
  std::uint32_t code(Cell cell) const {
    return labels_->codes[of_pairs_ ? pairs_.kind_of(cell) : pairs_.probe_of(cell)];
  }
  const std::string& label(Cell cell) const { return names()[code(cell)]; }

 private:
  const Pairs& pairs_;
  const Labels* labels_ = nullptr;
  bool of_pairs_;
};

/// A list's entry, or a grid's whole row.
struct Attempt {
  std::uint32_t subject, transaction;
  std::uint32_t reference;
  bool mated;    ///< Only where the truth is stated, which may be all that tells two references apart.
  double order;  ///< Its number, or else its probe's place.
  std::uint32_t repeat;  ///< How many earlier rows agree on all of the above.
  Cell cell;

  auto whose() const { return std::pair(subject, transaction); }
  auto decision() const { return std::tuple(subject, transaction, reference, mated); }
  auto turn() const { return std::pair(order, repeat); }
};

class TransactionFinder {
 public:
  TransactionFinder(const Pairs& pairs, const TransactionSpec& spec, const std::string& system)
      : pairs_(pairs),
        spec_(spec),
        system_(system),
        ids_(pairs, spec.id.name),
        numbers_(pairs, attempt_column) {
    if (!ids_) {
      refuse(fmt::format("has no attribute `{}` of probes or pairs", spec.id.name),
             "add that column, or name the metric's `systems`");
    }
    if (!pairs.listed && pairs.one_set) {
      refuse("compares every sample with every other, so it has no attempts against references",
             "tell them apart, as in `pairs: {probe: {role: attempt}, reference: {role: enrolment}}`");
    }
  }

  Merging find() const {
    std::vector<Attempt> attempts = sorted_attempts();
    std::vector<std::span<const Attempt>> decisions;
    for (auto first = attempts.begin(); first != attempts.end();) {
      const auto last = std::find_if(first, attempts.end(),
                                     [&](const Attempt& one) { return one.whose() != first->whose(); });
      add_decisions({first, last}, decisions);
      first = last;
    }
    // In the order of the input, which its scores are best read in.
    tbb::parallel_sort(decisions, [](auto a, auto b) { return a.front().cell < b.front().cell; });
    Merging merging{.starts = {0}};
    std::vector<Cell> firsts;
    for (const auto decision : decisions) {
      firsts.push_back(decision.front().cell);
      for (const Attempt& attempt : decision) merging.members.push_back(attempt.cell);
      merging.starts.push_back(merging.members.size());
    }
    if (pairs_.listed) {
      merging.pairs = narrowed(pairs_, std::move(firsts)).pairs;
    } else {
      set_grid(firsts, merging);
    }
    return merging;
  }

 private:
  [[noreturn]] void refuse(const std::string& cause, std::string_view help) const {
    throw InputError(fmt::format("`{}` {}", system_, cause), spec_.id.where, help);
  }

  double order_of(Cell cell) const {
    const Samples& probes = *pairs_.probes;
    if (!numbers_) {
      if (ids_.of_pairs() || probes.ids.empty()) return 0;
      return probes.rows.empty() ? pairs_.probe_of(cell) : probes.rows[pairs_.probe_of(cell)];
    }
    const auto number = mb::parse_number<double>(numbers_.label(cell));
    if (number && std::isfinite(*number)) return *number;
    refuse(fmt::format("has `{}` as an `{}` of transaction `{}`", numbers_.label(cell), attempt_column,
                       ids_.label(cell)),
           "number the attempts: 1, 2, 3");
  }

  std::vector<Attempt> sorted_attempts() const {
    const Labels& subjects = pairs_.probes->subjects;
    std::vector<Attempt> attempts(pairs_.listed ? pairs_.columns() : pairs_.rows());
    for (std::uint32_t i = 0; i < attempts.size(); ++i) {
      const Cell cell = pairs_.listed ? Cell{0, i} : Cell{i, 0};
      if (ids_.label(cell).empty()) {
        refuse(fmt::format("has a probe with an empty `{}`", spec_.id.name),
               "give each attempt its transaction, or leave it out with `pairs.probe`");
      }
      attempts[i] = {subjects.empty() ? 0 : subjects.codes[pairs_.probe_of(cell)],
                     ids_.code(cell),
                     pairs_.reference_of(cell),
                     !pairs_.kinds.mated.empty() && pairs_.is_mated(cell),
                     order_of(cell),
                     0,
                     cell};
    }
    const auto rank = [](const Attempt& one) { return std::tuple(one.decision(), one.order, one.cell); };
    tbb::parallel_sort(attempts, [&](const Attempt& a, const Attempt& b) { return rank(a) < rank(b); });
    for (std::size_t i = 1; i < attempts.size(); ++i) {
      if (attempts[i].decision() != attempts[i - 1].decision() || attempts[i].order != attempts[i - 1].order)
        continue;
      attempts[i].repeat = attempts[i - 1].repeat + 1;
      if (!numbers_) continue;
      refuse(fmt::format("has attempt {} of transaction `{}` twice against one reference", attempts[i].order,
                         ids_.label(attempts[i].cell)),
             "give each transaction an id of its own, and each reference its `reference_id`");
    }
    return attempts;
  }

  /// Turns are counted over the whole transaction, so a row that is missing lets no later attempt in.
  void add_decisions(std::span<const Attempt> transaction,
                     std::vector<std::span<const Attempt>>& decisions) const {
    std::set<std::pair<double, std::uint32_t>> turns;
    for (const Attempt& attempt : transaction) {
      turns.insert(attempt.turn());
      if (turns.size() > spec_.attempts) turns.erase(std::prev(turns.end()));
    }
    for (auto first = transaction.begin(); first != transaction.end();) {
      const auto last = std::find_if(first, transaction.end(),
                                     [&](const Attempt& one) { return one.decision() != first->decision(); });
      const auto late =
          std::find_if(first, last, [&](const Attempt& one) { return !turns.contains(one.turn()); });
      if (late != first) decisions.emplace_back(first, late);
      first = last;
    }
  }

  void set_grid(std::span<const Cell> firsts, Merging& merging) const {
    const std::set<std::string_view> references(pairs_.references->ids.begin(), pairs_.references->ids.end());
    for (const std::string& id : pairs_.probes->ids) {
      if (references.contains(id))
        refuse(fmt::format("has `{}` both as an attempt and as a reference", id),
               "narrow `pairs.probe` or `pairs.reference`");
    }
    std::vector<std::uint32_t> rows(firsts.size());
    std::ranges::transform(firsts, rows.begin(), &Cell::row);
    merging.pairs = std::make_shared<Pairs>(Pairs{
        .probes = std::make_shared<Samples>(pairs_.probes->subset(rows)), .references = pairs_.references});
    merging.columns.resize(pairs_.columns());
    std::iota(merging.columns.begin(), merging.columns.end(), 0);
  }

  const Pairs& pairs_;
  const TransactionSpec& spec_;
  const std::string& system_;
  AttemptColumn ids_, numbers_;
};

}  // namespace

Merging transactions_of(const Pairs& pairs, const TransactionSpec& spec, const std::string& system) {
  return TransactionFinder(pairs, spec, system).find();
}

}  // namespace matchbench
