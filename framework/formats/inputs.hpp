// Reading an experiment's samples, pairs and recorded scores. Faults are thrown as InputError.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/content_hash.hpp"
#include "base/error.hpp"
#include "dataset/assumptions.hpp"
#include "dataset/notes.hpp"
#include "dataset/spellings.hpp"
#include "protocol/pairs.hpp"
#include "protocol/score_source.hpp"

namespace matchbench {

class Dictionary;

/// The `samples` and `subjects` keys. Paths here and below are ready to open; empty means not given.
struct SamplesRequest {
  std::string table;
  std::string pattern;  ///< In place of `table`: files such as `faces/{subject}/{shot}.jpg`.
  std::string subjects;
  std::map<std::string, std::string> names;  ///< Our column name to the file's, in either table.
  Location where;
  bool subjects_optional = false;  ///< The scores or a list of pairs may state the truth instead.
  std::string subject_from;        ///< A pattern for the ids, such as `{subject}/*`.
  /// A second table. `table` then holds the probes, and the attributes below tell which is which.
  std::string references;
  IdentityRules identities;
  bool allow_chance = false;
};

inline constexpr const char* probe_attribute = "is_probe";
inline constexpr const char* reference_attribute = "is_reference";
/// `yes` or `no`, for samples whose table names attacks.
inline constexpr const char* bona_fide_attribute = "(bona fide)";

/// Keys on the rows of a table. They apply to a system's scores and to its truth, whichever has the column.
struct RowKeys {
  using Values = std::map<std::string, std::vector<std::string>>;  ///< By column.

  Values mated_if;                  ///< The column of truth, and its values for mated pairs.
  std::vector<std::string> ignore;  ///< Columns that have no role.
  Values only, omit;
  bool omit_conflicts = false;     ///< `conflicts: omit`.
  bool attacks_non_mated = false;  ///< `attacks: non_mated`.

  bool operator==(const RowKeys&) const = default;
};

/// A system whose scores or ratings are in files, or the `pairs.list` key.
struct ScoresRequest : RowKeys {
  std::string file;
  std::string mated, non_mated;  ///< In place of `file`: two plain lists of scores.
  std::string format;            ///< One of `score_formats()`; empty to recognise it by content.
  std::string column;
  std::map<std::string, std::string> names, truth_names;  ///< Our column name to the file's.
  std::vector<std::string> header, truth_header;          ///< For a file that has none.
  std::string probes, references;                         ///< A matrix's sample tables or signature sets.
  std::string truth;            ///< A file that goes with the scores: trials, labels, mask or true pairs.
  std::string templates;        ///< IJB's list of each embedding's template and medium.
  std::string detector_scores;  ///< With `templates`: a weight for each embedding, last on its line.
  std::optional<bool> flipped;  ///< With `templates`: a row's second half is of the mirrored image.
  std::string labels;           ///< What ids name: `samples`, `subjects`, `per_side` or empty to decide.
  std::string subject_from;     ///< A pattern for the ids, such as `{subject}/*`.
  std::vector<std::string> failure;  ///< Markers of a failed comparison, as typed.
  bool no_failures = false;          ///< `failure: []`.
  std::optional<bool> distance;
  bool keep_repeats = false;       ///< `repeats: keep`: one pair may hold several attempts.
  std::vector<std::string> scale;  ///< Only for ratings: from surely different to surely same.
  std::vector<std::string> same;   ///< The ratings that mean "same".
  Location where;
};

/// What the readers share and report.
struct InputContext : Notes {
  SamplesRequest request;                  ///< Its `subjects` table is joined to every side that is read.
  std::shared_ptr<const Samples> samples;  ///< The experiment's sample table, or null.
  std::shared_ptr<const Dictionary> sample_ids;  ///< Numbers its ids by their rows, or is null.
  std::shared_ptr<const Pairs> list;             ///< `pairs.list`, or null.
  bool list_has_reference_first = false;
  /// The requests with what was detected stated, for the resolved experiment.
  ScoresRequest list_as_read;
  std::map<std::string, ScoresRequest> systems_as_read;
  /// The attributes that the experiment uses, without `probe.` or `reference.`. Others may be dropped.
  std::vector<std::string> attributes;

  std::vector<std::string> files;                           ///< Every file that was read.
  std::map<std::string, std::shared_ptr<FileHash>> hashes;  ///< Of those that were hashed while being read.
  std::set<std::string> found;                              ///< Those of `attributes` that the files hold.
  std::set<std::string> offered;  ///< Every attribute that those files hold, kept or not, for suggestions.
  Spellings spellings;
};

struct Recorded {
  std::shared_ptr<const Pairs> pairs;
  std::shared_ptr<const ScoreSource> scores;
  std::optional<bool> distance;  ///< If the request, the format or a rating scale says.
  std::optional<double> decision_threshold;
  ScoresRequest as_read;
  Assumptions assumptions;
};

/// How to read the file that goes with a system's scores.
ScoresRequest truth_request(const ScoresRequest& request);

/// The names that `format:` takes.
std::vector<std::string> score_formats();

/// Reads `context.request`. The result has ids and `rows`, and subjects unless `subjects_optional`.
Samples read_samples(InputContext& context);

/// Reads a list of pairs. With a sample table, its sides have `rows`, so a matcher can score them.
Pairs read_pair_list(const ScoresRequest& request, InputContext& context);

/// One result for each request, reading each file once. Truth and attributes are joined from the sample
/// and subject tables; ratings that name pairs only by `pair_id` take them from `context.list` or another
/// request. Self-comparisons and repeats are dropped and mirrored pairs folded. Requests that hold the
/// same pairs in the same order share one `Pairs`. `context.list` does not restrict the pairs here.
std::vector<Recorded> read_recorded(std::span<const ScoresRequest> requests, InputContext& context);

/// Once all is read: refuses an attribute that none of the files holds, suggesting those that they do.
void refuse_unknown_attribute(const std::string& name, const Location& where, const InputContext& context);

/// `list`, unless it lacks the sample ids or the truth that scoring it with a matcher needs.
std::shared_ptr<const Pairs> checked_for_matching(std::shared_ptr<const Pairs> list, const Location& where);

}  // namespace matchbench
