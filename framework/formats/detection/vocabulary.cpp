#include "formats/detection/vocabulary.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <vector>

#include "dataset/words.hpp"

namespace matchbench {
namespace {

using Words = std::span<const std::string_view>;

template <class... Text>
constexpr std::array<std::string_view, sizeof...(Text)> word_list(Text... texts) {
  return {texts...};
}

// Lists of whole names are as `name_key` gives them, the likeliest first.
constexpr auto id_names = word_list(
    "id", "sampleid", "sample", "", "imageid", "image", "img", "imgname", "imagename", "templateid",
    "template", "templ", "key", "utt", "uttid", "utterance", "segment", "segmentid", "file", "filename",
    "path", "filepath", "imagepath", "imgpath", "wav", "audio", "recording", "photo", "picture");
constexpr auto subject_names =
    word_list("subject", "subjectid", "identity", "identityid", "person", "personid", "speaker", "speakerid",
              "subj", "user", "userid", "client", "clientid", "pid", "spk", "spkid", "participant",
              "volunteer", "individual", "writer", "signer", "patient");
constexpr auto class_names = word_list("label", "labels", "class", "classid", "classname", "name");
constexpr auto path_names = word_list("path", "filepath", "imagepath", "imgpath", "file", "filename");
constexpr auto pair_names = word_list("pairid", "pair", "pairname");
constexpr auto rater_names = word_list("rater", "raterid", "participant", "participantid", "observer",
                                       "observerid", "examiner", "examinerid");
constexpr auto rating_names = word_list("rating", "response", "answer", "score");
constexpr auto score_names =
    word_list("score", "scores", "simscore", "similarity", "similarities", "similarityscore", "matchscore",
              "comparisonscore", "distance", "distances", "dist", "sim", "cosine", "llr");
constexpr auto row_number_names =
    word_list("", "index", "idx", "row", "rownumber", "no", "nr", "sno", "x", "level0");
constexpr auto bona_fide_names = word_list("bonafide", "isbonafide", "live", "islive", "isreal");

// Lists of the words in names.
constexpr auto naming_words = word_list("id", "name", "no", "nr", "number", "code", "label", "key");
constexpr auto distance_words =
    word_list("distance", "distances", "dist", "dissimilarity", "euclidean", "hamming");
constexpr auto bookkeeping_words = word_list(
    "age", "fold", "index", "idx", "unnamed", "id", "row", "no", "nr", "number", "year", "date", "time",
    "timestamp", "session", "quality", "split", "weight", "threshold", "rank", "decision", "cohort", "group",
    "trial", "attempt", "yaw", "pitch", "seed", "size", "bytes", "elapsed", "duration", "latency", "runtime",
    "ms", "us", "ns", "sec", "secs", "seconds", "det", "detection");
constexpr auto verdict_words = word_list("pred", "preds", "prediction", "predictions", "predicted", "correct",
                                         "accepted", "verified", "detected", "estimated", "hat");
constexpr auto system_words = word_list(
    "model", "system", "algorithm", "algo", "alg", "matcher", "method", "network", "net", "backbone",
    "architecture", "arch", "vendor", "sdk", "engine", "checkpoint", "ckpt", "epoch", "extractor", "encoder",
    "detector", "backend", "classifier", "comparator", "metric", "measure", "modality", "config",
    "configuration", "variant", "descriptor", "approach", "technique", "pipeline");
constexpr auto system_fillers = word_list("name", "id", "version", "type", "face", "recognition", "fr",
                                          "embedding", "feature", "distance", "similarity", "scoring");
constexpr auto attack_words =
    word_list("attack", "attacks", "spoof", "spoofed", "spoofing", "pai", "forgery", "forged", "skilled",
              "fake", "deepfake", "morph", "morphed", "replay");

constexpr auto certain_words = word_list(
    "mated", "ismated", "nonmated", "truth", "groundtruth", "gt", "actual", "expected", "true", "ytrue",
    "genuine", "isgenuine", "target", "istarget", "targettype", "nontarget", "impostor", "imposter");
constexpr auto likely_words =
    word_list("same", "issame", "samesubject", "sameperson", "label", "labels", "key", "mate", "different");
constexpr auto doubtful_words = word_list("match", "ismatch", "matched", "matching", "mismatch");
constexpr auto possible_words = word_list("class", "type", "y", "kind", "category");
constexpr auto inverting_words =
    word_list("non", "not", "nonmated", "nontarget", "impostor", "imposter", "different", "mismatch");
constexpr auto truth_fillers =
    word_list("is", "are", "or", "non", "not", "ground", "pair", "trial", "comparison", "flag", "value",
              "result", "decision", "outcome", "status", "id", "face", "source", "finger", "eye", "people");

constexpr std::array<Words, 4> by_standing{certain_words, likely_words, doubtful_words, possible_words};

bool has_word(std::span<const std::string> words, Words wanted) {
  return std::ranges::any_of(words, [&](const auto& word) { return among(word, wanted); });
}

/// Whether a name has one of `heads`, and otherwise only `fillers`, as `speaker_name` has.
bool is_phrase(std::string_view name, Words heads, Words fillers) {
  const auto words = words_of(name);
  return has_word(words, heads) && std::ranges::all_of(words, [&](const auto& word) {
           return among(word, heads) || among(word, fillers);
         });
}

std::optional<std::size_t> rank_among(std::string_view name, Words names, Words fillers = {}) {
  const auto rank = static_cast<std::size_t>(std::ranges::find(names, name_key(name)) - names.begin());
  if (rank < names.size() || (!fillers.empty() && is_phrase(name, names, fillers))) return rank;
  return std::nullopt;
}

struct SideMarker {
  std::string_view word;
  std::size_t side;
  std::string_view partner = {};
  bool weak = false;
};
constexpr auto side_markers = std::to_array<SideMarker>({
    {"probe", 0},
    {"reference", 1},
    {"bio_ref", 1},
    {"ref", 1},
    {"query", 0},
    {"gallery", 1},
    {"verif", 0},
    {"verify", 0},
    {"verification", 0},
    {"search", 0},
    {"questioned", 0},
    {"enrol", 1},
    {"enroll", 1},
    {"enrolment", 1},
    {"enrollment", 1},
    {"enrolled", 1},
    {"a", 0, "b"},
    {"b", 1, "a"},
    {"1", 0, "2"},
    {"2", 1, "1"},
    {"x", 0, "y"},
    {"y", 1, "x"},
    {"q", 0, "g"},
    {"g", 1, "q"},
    {"i", 0, "j"},
    {"j", 1, "i"},
    {"left", 0, "right"},
    {"right", 1, "left"},
    {"first", 0, "second"},
    {"second", 1, "first"},
    {"source", 0, "target"},
    {"test", 0, {}, true},
    {"evaluation", 0, {}, true},
    {"segment", 0, {}, true},
    {"model", 1, {}, true},
    {"template", 1, {}, true},
    {"target", 1, {}, true},
    {"claimed", 1, {}, true},
    {"claim", 1, {}, true},
    {"candidate", 1, {}, true},
});

std::optional<std::string> without_marker(const std::string& name, const SideMarker& marker) {
  const std::string word(marker.word);
  if (name == word) return marker.partner.empty() ? std::optional("") : std::nullopt;
  if (name.starts_with(word + '_')) return name.substr(word.size() + 1);
  if (name.ends_with('_' + word)) return name.substr(0, name.size() - word.size() - 1);
  // Run together, as `probeid`, `image1` and `img1_path` are.
  if (marker.partner.empty() && name.starts_with(word) && is_label_name(name.substr(word.size())))
    return name.substr(word.size());
  const std::size_t digit = (name + '_').find(word + '_');
  if (std::isdigit(word[0]) == 0 || digit == std::string::npos) return std::nullopt;
  return snake_case(std::string(name).erase(digit, 1));
}

}  // namespace

std::optional<SidedName> split_side(std::string_view name) {
  const std::string words = snake_case(name);
  // bob's names.
  if (words == "probe_reference_id") return SidedName{0, "probe", {}, false, "client_id"};
  if (words == "bio_ref_reference_id") return SidedName{1, "bio_ref", {}, false, "client_id"};
  const std::string last = words.substr(words.find('_') + 1);
  if (among(words_of(words)[0], word_list("real", "true", "actual")) && (last == "id" || as_subject(last)))
    return SidedName{0, "probe", {}, false, "subject"};
  if (words == "claimed_id") return SidedName{1, "reference", {}, false, "subject"};
  for (const auto& marker : side_markers) {
    if (auto rest = without_marker(words, marker))
      return SidedName{marker.side, marker.word, marker.partner, marker.weak, std::move(*rest)};
  }
  return std::nullopt;
}

std::optional<std::size_t> as_sample_id(std::string_view name) {
  return rank_among(name, id_names, word_list("name"));
}
std::optional<std::size_t> as_subject(std::string_view name) {
  return rank_among(name, subject_names, naming_words);
}
std::optional<std::size_t> as_class(std::string_view name) { return rank_among(name, class_names); }
std::optional<std::size_t> as_path(std::string_view name) { return rank_among(name, path_names); }
std::optional<std::size_t> as_pair_id(std::string_view name) { return rank_among(name, pair_names); }
std::optional<std::size_t> as_return_code(std::string_view name) {
  return rank_among(name, word_list("returncode", "retcode", "searchretcode"));
}
std::optional<std::size_t> as_rater(std::string_view name) { return rank_among(name, rater_names); }
std::optional<std::size_t> as_rating(std::string_view name) { return rank_among(name, rating_names); }
std::optional<std::size_t> as_the_score(std::string_view name) {
  return rank_among(name, std::span(score_names).first(3));
}
Words sample_id_words() { return id_names; }
Words subject_words() { return subject_names; }

std::optional<TruthName> as_truth(std::string_view name) {
  const auto words = words_of(name);
  if (has_word(words, verdict_words)) return std::nullopt;
  const auto is_known = [&](const std::string& word) {
    return among(word, truth_fillers) || among(word, subject_names) ||
           std::ranges::any_of(by_standing, [&](Words list) { return among(word, list); });
  };
  const auto* best = std::ranges::find_if(by_standing, [&](Words list) { return has_word(words, list); });
  if (best == by_standing.end()) return TruthName{Standing::unnamed};
  if (!std::ranges::all_of(words, is_known))
    return has_word(words, word_list("same", "different")) ? std::nullopt
                                                           : std::optional(TruthName{Standing::unnamed});
  const bool either =
      has_word(words, word_list("or")) ||
      (has_word(words, word_list("genuine", "same", "target")) && !has_word(words, word_list("non", "not")));
  return TruthName{static_cast<Standing>(static_cast<int>(Standing::certain) + (best - by_standing.begin())),
                   has_word(words, inverting_words) && !either};
}

bool mentions_truth(std::string_view name) {
  return std::ranges::any_of(by_standing, [&](Words list) { return has_word(words_of(name), list); });
}

std::optional<bool> class_in_name(std::string_view name) {
  std::optional<bool> mated;
  for (std::string word : words_of(name)) {
    if (word.ends_with('s') && !parse_truth(word)) word.pop_back();
    const auto said = word == "not"                          ? false
                      : word == "authentic" || word == "tar" ? true
                      : word.size() > 2 || word == "km"      ? parse_truth(word)
                                                             : std::nullopt;
    if (said) mated = *said && mated.value_or(true);
  }
  return mated;
}

bool is_score_name(std::string_view name) { return among(name_key(name), score_names); }
bool mentions_score(std::string_view name) { return has_word(words_of(name), score_names); }

bool is_distance_name(std::string_view name) {
  // `1 - distance` and `neg_distance` run the other way.
  const auto words = words_of(name);
  return has_word(words, distance_words) && words[0] != "1" &&
         !has_word(words,
                   word_list("neg", "negative", "negated", "minus", "inv", "inverse", "similarity", "sim"));
}

bool is_label_name(std::string_view name) {
  return !name_key(name).empty() && (as_sample_id(name) || as_subject(name));
}

bool is_bookkeeping_name(std::string_view name) {
  const std::string key = name_key(name);
  return among(key, bookkeeping_words) || key.starts_with("unnamed");
}
bool mentions_bookkeeping(std::string_view name) { return has_word(words_of(name), bookkeeping_words); }

bool is_row_number_name(std::string_view name) {
  const std::string key = name_key(name);
  return among(key, row_number_names) || key.starts_with("unnamed");
}

bool is_status_name(std::string_view name) {
  return has_word(words_of(name),
                  word_list("status", "error", "err", "failure", "failed", "fail", "reason", "success"));
}

bool is_system_name(std::string_view name) { return is_phrase(name, system_words, system_fillers); }

bool is_attack_name(std::string_view name) {
  return is_phrase(name, attack_words,
                   word_list("is", "type", "kind", "id", "label", "name", "method", "species", "presentation",
                             "category", "class"));
}
bool is_bona_fide_name(std::string_view name) { return among(name_key(name), bona_fide_names); }

bool is_attack_word(std::string_view text) {
  return is_phrase(text, attack_words,
                   word_list("presentation", "print", "photo", "video", "mask", "impostor", "imposter"));
}

bool is_artefact_word(std::string_view text) {
  return has_word(words_of(text), word_list("print", "printed", "printout", "paper", "screen", "display",
                                            "mask", "silicone", "latex", "gelatin", "gelatine"));
}

bool is_live_word(std::string_view text) {
  return among(name_key(text), word_list("real", "live", "authentic"));
}

bool is_attack_code(std::string_view text) {
  return text.size() == 3 && text[0] == 'A' &&
         text.find_first_not_of("0123456789", 1) == std::string_view::npos;
}

bool is_bona_fide_word(std::string_view text) { return name_key(text) == "bonafide"; }

bool means_no_attack(std::string_view text) {
  constexpr auto words = word_list("", "none", "nan", "na", "null", "bonafide", "licit", "normal", "original",
                                   "noattack", "random");
  return among(name_key(text), words) || is_live_word(text) || is_class_word(text) ||
         parse_truth(text) == false;
}

std::optional<bool> class_of_kind(std::string_view text) {
  const auto words = words_of(text);
  // A false positive is an outcome, and no class.
  const bool outcome = has_word(words, word_list("true", "false"));
  const auto word = std::ranges::find_if(words, [&](const std::string& each) {
    return is_class_word(each) || (!outcome && among(each, word_list("positive", "negative")));
  });
  if (word == words.end() || has_word(words, attack_words) || is_artefact_word(text)) return std::nullopt;
  return parse_truth(*word) == true && (word == words.begin() || !among(word[-1], word_list("non", "not")));
}

bool is_class_word(std::string_view text) {
  constexpr auto classes =
      word_list("genuine", "impostor", "imposter", "target", "nontarget", "tgt", "imp", "mated", "nonmated");
  return has_word(words_of(text), classes) && parse_truth(text);
}

bool is_network_word(std::string_view text) {
  constexpr auto starts =
      word_list("arcface", "adaface", "magface", "cosface", "sphereface", "facenet", "vggface", "openface",
                "sface", "dlib", "mobilefacenet", "mobilenet", "resnet", "iresnet", "buffalo", "ecapa",
                "xvector", "ivector", "wavlm", "titanet", "bozorth");
  const std::string key = name_key(text);
  return std::ranges::any_of(starts, [&](auto start) { return key.starts_with(start); });
}

}  // namespace matchbench
