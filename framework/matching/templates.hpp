// One matcher's templates, and what went wrong with it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "host/aligned_store.hpp"
#include "host/matcher.hpp"
#include "matching/matching.hpp"
#include "protocol/pairs.hpp"
#include "store/hash.hpp"

namespace matchbench::matching {

/// A row of the sample table in one role.
struct Slot {
  std::uint32_t role, row;
  auto operator<=>(const Slot&) const = default;
};

struct Template {
  bool tried = false;
  Outcome outcome = Outcome::done;
  mb_bytes bytes{};  ///< Its data is null unless it was made and is still held.
  Hash hash;         ///< Only where scores are cached.
  double seconds = undefined;
  std::string cause;

  bool made() const { return tried && outcome == Outcome::done; }
};

/// Zero for none.
inline Hash hash_of(const Template* made) { return made != nullptr ? made->hash : Hash{}; }

/// What a matcher is shown of a sample.
struct SampleView {
  std::string content;
  std::uint64_t index = 0;
};

/// Throws a std::system_error if its file cannot be read.
std::string content_of(const Samples& samples, std::uint32_t row);

class TemplateTable {
 public:
  TemplateTable(std::shared_ptr<const Samples> samples, std::uint32_t flags);

  const Samples& samples() const { return *samples_; }
  const std::shared_ptr<const Samples>& shared_samples() const { return samples_; }
  bool by_index() const { return (flags_ & MB_MATCHER_BY_INDEX) != 0; }
  /// Throws a std::system_error if its file cannot be read.
  SampleView view(std::uint32_t row) const;

  /// The templates that `pairs` needs and that were not tried yet, in the table's order.
  std::vector<Slot> lacking(const Pairs& pairs) const;
  const Template& at(Slot slot) const { return templates_[kept_role(slot.role)][slot.row]; }
  Template& at(Slot slot) { return templates_[kept_role(slot.role)][slot.row]; }
  /// Null if it failed, or is set aside in this role.
  const Template* usable(Slot slot) const;
  /// Why a sample cannot be compared, in one role or both; empty if it can.
  std::string cause(std::uint32_t row) const;
  const std::array<std::vector<Template>, 2>& all() const { return templates_; }

  /// Copies a template into the table's memory. Many threads may store distinct slots at once.
  void store(Slot slot, Outcome outcome, std::string_view content, double seconds);
  char* room(std::size_t size) { return memory_.room(size); }
  /// Frees the templates' bytes, and keeps all else that is known of them.
  void release();
  void set_aside(Slot slot, const std::string& cause) { set_aside_[slot] = cause; }

 private:
  std::uint32_t kept_role(std::uint32_t role) const {
    return (flags_ & MB_MATCHER_ONE_TEMPLATE) != 0 ? std::uint32_t{MB_ROLE_REFERENCE} : role;
  }

  std::shared_ptr<const Samples> samples_;
  std::uint32_t flags_;
  std::array<std::vector<Template>, 2> templates_;
  std::map<Slot, std::string> set_aside_;
  AlignedStore memory_;
  std::mutex mutex_;
};

/// The rows of the sample table that `pairs` uses in one role, rising.
std::vector<std::uint32_t> rows_in_role(const Pairs& pairs, std::uint32_t role);

/// Failed comparisons of usable templates, by the rows of their two samples. It keeps the first so many,
/// in whatever order threads add them.
class FailedPairs {
 public:
  static constexpr std::size_t most_listed = 10000;

  void add(Cell rows, const std::string& cause);
  const std::map<Cell, std::string>& listed() const { return listed_; }
  bool cut_short() const { return cut_short_; }

 private:
  std::map<Cell, std::string> listed_;
  bool cut_short_ = false;
  std::mutex mutex_;
};

/// How many single comparisons are timed.
inline constexpr std::size_t timed_pairs = 256;

/// As `Matching::record`: it adds the datasets `matcher_costs` and `failures`, and warnings.
std::vector<TriedSamples> record_matcher(const std::string& system, const TemplateTable& table,
                                         const FailedPairs& failed, std::vector<double> compare_seconds,
                                         const Pairs& pairs, Results& results);

}  // namespace matchbench::matching
