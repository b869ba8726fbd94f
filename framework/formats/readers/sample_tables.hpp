// Tables of samples and of subjects, and their joining to the sides of pairs.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "dataset/dictionary.hpp"
#include "dataset/sides.hpp"
#include "formats/bytes/file_bytes.hpp"
#include "formats/inputs.hpp"

namespace matchbench {

/// Samples as a file gave them.
struct SampleFile {
  Samples samples;
  Locator where;
  std::shared_ptr<const Dictionary> ids;  ///< Numbers them by their rows, or is null.
  std::string subject_advice;             ///< If it has no subjects: the columns that may be them.
};

/// A sample table or an OpenBR signature set. Samples with no id are named after their file and row.
SampleFile read_sample_file(const std::string& path, const Location& named_at,
                            const std::map<std::string, std::string>& names, InputContext& context);
/// The files that match `context.request.pattern`, in order of their paths.
SampleFile read_sample_pattern(InputContext& context);
SampleFile read_signature_set(const FileBytes& file);
/// Both tables as one, with `probe_attribute` and `reference_attribute`, each `yes` or `no`.
SampleFile stacked(SampleFile probes, const SampleFile& references, InputContext& context);

/// For scores that got no truth from the experiment's table of samples or subjects: the names with which they
/// may. Empty if there is no such table.
std::string people_table_advice(InputContext& context);

struct SubjectTable {
  Samples people;   ///< One row for each subject, which `ids` names.
  std::string key;  ///< The column of those ids, for remarks.
};
/// `wanted` are some of the subjects to be looked up, which may tell the column of ids from others.
SubjectTable read_subject_table(const Labels& wanted, InputContext& context);

/// Completes sides from the experiment's sample and subject tables.
class Joiner {
 public:
  enum class Ids {
    exact,    ///< Each must be in the sample table, if there is one.
    loose,    ///< Likewise, but folders and extensions may differ.
    optional  ///< They are used only if all are there.
  };

  explicit Joiner(InputContext& context) : context_(context) {}

  /// `known` are the side's rows in the sample table, if they were looked up already.
  void complete(Samples& side, Ids ids, const Locator& where, std::span<const std::uint32_t> known = {});
  void add_subject_attributes(Samples& side, const Locator& where);
  /// Whether `labels` name the sample table's samples rather than its subjects.
  bool are_sample_ids(std::span<const std::string> labels);

 private:
  std::vector<std::uint32_t> rows_of(std::span<const std::string> ids, bool loose);
  void add_by_subject(Samples& side, const Samples& table, std::span<const std::uint32_t> row_of_subject,
                      const std::string& file, const Locator& where);
  void add_from_samples_by_subject(Samples& side, const Locator& where);

  InputContext& context_;
  std::optional<SubjectTable> subjects_;
};

}  // namespace matchbench
