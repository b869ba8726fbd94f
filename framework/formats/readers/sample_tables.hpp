// Tables of samples and of subjects, and their joining to the sides of pairs.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "dataset/dictionary.hpp"
#include "formats/bytes/file_bytes.hpp"
#include "formats/inputs.hpp"

namespace matchbench {

/// Samples as a file gave them.
struct SampleFile {
  Samples samples;
  Locator where;
};

/// A sample table or an OpenBR signature set. Samples with no id are named after their file and row.
SampleFile read_sample_file(const std::string& path, const Location& named_at,
                            const std::map<std::string, std::string>& names, InputContext& context);
/// The files that match `context.request.pattern`, in order of their paths.
SampleFile read_sample_pattern(InputContext& context);
SampleFile read_signature_set(const FileBytes& file);
/// Both tables as one, with `probe_attribute` and `reference_attribute`, each `yes` or `no`.
SampleFile stacked(SampleFile probes, const SampleFile& references, InputContext& context);
/// One row for each subject, which `ids` names.
Samples read_subject_table(InputContext& context);

/// Refuses an empty text among `labels`, which are the `what`.
void refuse_empty(const Labels& labels, std::string_view what, const Locator& where);

/// The texts of `ids`, refusing an empty or repeated one.
std::vector<std::string> distinct_ids(Labels ids, const Locator& where);

/// Refuses two rows that give `owner` different texts for one thing.
[[noreturn]] void refuse_two_labels(std::string_view owner, std::string_view what, std::string_view first,
                                    const Location& first_place, std::string_view second,
                                    const Location& second_place);

/// Completes sides from the experiment's sample and subject tables.
class Joiner {
 public:
  enum class Ids {
    exact,    ///< Each must be in the sample table, if there is one.
    loose,    ///< Likewise, but folders and extensions may differ.
    optional  ///< They are used only if all are there.
  };

  explicit Joiner(InputContext& context) : context_(context) {}

  void complete(Samples& side, Ids ids, const Locator& where);
  void add_subject_attributes(Samples& side, const Locator& where);
  /// Whether `labels` name the sample table's samples rather than its subjects.
  bool are_sample_ids(std::span<const std::string> labels);

 private:
  std::vector<std::uint32_t> rows_of(std::span<const std::string> ids, bool loose);
  void add_by_subject(Samples& side, const Samples& table, std::span<const std::uint32_t> row_of_subject,
                      const std::string& file, const Locator& where);
  void add_from_samples_by_subject(Samples& side, const Locator& where);

  InputContext& context_;
  std::optional<Dictionary> sample_ids_;
  std::optional<Samples> subjects_;
};

/// Subjects are ids, so `S1` is not `s1`; but that is more often a slip than meant.
void warn_of_subjects_alike(const Pairs& pairs, const std::string& file, InputContext& context);

/// The row among `probes` of each reference with the same id, or Dictionary::absent. Refuses an id whose
/// two sides differ in subject or attribute. Empty if no id is on both sides.
std::vector<std::uint32_t> twins_of(const Samples& probes, const Locator& probe_place,
                                    const Samples& references, const Locator& reference_place);

}  // namespace matchbench
