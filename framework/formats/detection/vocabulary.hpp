// What people call the columns of their tables. Names may be in any case, with any punctuation.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace matchbench {

/// A name that puts its column on one side of the pair, as `probe_id`, `gender_a` and `img2` do.
struct SidedName {
  std::size_t side;          ///< 0 for the probe.
  std::string_view marker;   ///< The word that says so.
  std::string_view partner;  ///< If set, it counts only beside the same name with this marker.
  bool weak;                 ///< It counts only if nothing else names the side.
  std::string rest;          ///< In snake case.
};
std::optional<SidedName> split_side(std::string_view name);

/// How usual a name is for something, from 0; nothing if it is no name for it.
using NameRank = std::optional<std::size_t> (*)(std::string_view name);
std::optional<std::size_t> as_sample_id(std::string_view name);
std::optional<std::size_t> as_subject(std::string_view name);
/// Names such as `label` and `class`, which stand for the subject only if nothing else does.
std::optional<std::size_t> as_class(std::string_view name);
std::optional<std::size_t> as_path(std::string_view name);
std::optional<std::size_t> as_pair_id(std::string_view name);
std::optional<std::size_t> as_return_code(std::string_view name);
std::optional<std::size_t> as_rater(std::string_view name);
std::optional<std::size_t> as_rating(std::string_view name);
/// `score` itself, unlike `distance`, which may be one of several systems.
std::optional<std::size_t> as_the_score(std::string_view name);
/// The plain names of samples and subjects, for telling a header from a title.
std::span<const std::string_view> sample_id_words();
std::span<const std::string_view> subject_words();

/// How far a two-valued column's name makes it the truth.
enum class Standing {
  stated,    ///< By the user.
  certain,   ///< `mated`, `ground_truth`, `genuine`.
  likely,    ///< `label`, `same_identity`.
  doubtful,  ///< `is_match`, which is as often a matcher's decision.
  possible,  ///< `class`, `type`.
  unnamed
};
struct TruthName {
  Standing standing;
  bool inverted = false;  ///< As `is_impostor` is.
};
/// Nothing for a name such as `predicted` or `same_gender`, which says that the column is something else.
std::optional<TruthName> as_truth(std::string_view name);

/// Whether one of its words is a truth's, as in `sasv_label`.
bool mentions_truth(std::string_view name);

/// Whether the name of a list says that its scores are mated, as `genuine.txt` and `exp1_false` do.
std::optional<bool> class_in_name(std::string_view name);

bool is_score_name(std::string_view name);
/// Whether one of a name's words is a score's, as in `arcface_cosine`.
bool mentions_score(std::string_view name);
bool is_distance_name(std::string_view name);
/// Whether a column's name says that it holds ids or subjects.
bool is_label_name(std::string_view name);
/// Whether a name is that of a numeric column which holds no scores, such as `age` or `index`.
bool is_bookkeeping_name(std::string_view name);
bool mentions_bookkeeping(std::string_view name);
bool is_row_number_name(std::string_view name);
/// Whether a column of this name may say that a comparison failed.
bool is_status_name(std::string_view name);
/// Whether a column of this name says which system gave a row's score.
bool is_system_name(std::string_view name);
/// Whether a column of this name says what kind of attack a row is, or that it is one.
bool is_attack_name(std::string_view name);
/// Whether a column of this name is false for an attack.
bool is_bona_fide_name(std::string_view name);

// What they write in the cells.

/// `spoof`, `attack`, `skilled_forgery` and the like.
bool is_attack_word(std::string_view text);
/// ASVspoof's `A07`, which is an attack only beside `-`.
bool is_attack_code(std::string_view text);
bool is_bona_fide_word(std::string_view text);
/// `print` or `mask`, which are attacks only beside a word such as `real` or `live`.
bool is_artefact_word(std::string_view text);
bool is_live_word(std::string_view text);
/// What a column of attack types holds for a row that is no attack.
bool means_no_attack(std::string_view text);
/// `genuine`, `nontarget` and the like, which unlike `yes` and `same` can only be said of a comparison.
bool is_class_word(std::string_view text);
/// The class of a value that has such a word among others, as `genuine_same_day` and `hard impostor` have.
/// Nothing if it hints at an attack.
std::optional<bool> class_of_kind(std::string_view text);
/// The name of a well-known recognition network.
bool is_network_word(std::string_view text);

}  // namespace matchbench
