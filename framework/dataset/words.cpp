#include "dataset/words.hpp"

#include <iconv.h>
#include <utf8proc.h>

#include <array>
#include <cctype>
#include <cstdlib>
#include <memory>
#include <numeric>

namespace matchbench {
namespace {

constexpr auto blanks = std::to_array<std::string_view>(
    {" ", "\t", "\r", "\n", "\x1A", "\u00A0", "\u202F", "\u200B", byte_order_mark});

/// `km` is a known match. A true positive and a false negative are both mated.
constexpr auto true_words =
    std::to_array<std::string_view>({"true", "t",     "yes",  "y",      "genuine",  "target", "tgt",  "mated",
                                     "mate", "match", "same", "client", "positive", "pos",    "wahr", "vrai",
                                     "ja",   "oui",   "gen",  "intra",  "matched",  "km",     "tp",   "fn"});
constexpr auto false_words = std::to_array<std::string_view>({"false",
                                                              "f",
                                                              "no",
                                                              "n",
                                                              "impostor",
                                                              "imposter",
                                                              "imp",
                                                              "nontarget",
                                                              "nonmated",
                                                              "nonmate",
                                                              "nonmatch",
                                                              "nomatch",
                                                              "mismatch",
                                                              "different",
                                                              "diff",
                                                              "negative",
                                                              "neg",
                                                              "falsch",
                                                              "faux",
                                                              "nein",
                                                              "non",
                                                              "inter",
                                                              "unmatched",
                                                              "mismatched",
                                                              "notsame",
                                                              "zeroeffort",
                                                              "zeroeffortimpostor",
                                                              "randomimpostor",
                                                              "randomforgery",
                                                              "knm",
                                                              "tn",
                                                              "fp"});
/// What may follow those, as in `genuine pair` and `different people`.
constexpr auto truth_endings =
    std::to_array<std::string_view>({"pair", "trial", "comparison", "person", "persons", "people", "speaker",
                                     "subject", "identity", "class"});

bool is_ascii(std::string_view text) {
  return std::accumulate(text.begin(), text.end(), 0U,
                         [](unsigned seen, unsigned char byte) { return seen | byte; }) < 0x80;
}

/// Unicode's compatibility form with its case folded; nothing if `text` is not UTF-8.
std::optional<std::string> normalised(std::string_view text) {
  if (is_ascii(text)) {
    std::string lower(text);
    for (char& letter : lower) letter = static_cast<char>(std::tolower(letter));
    return lower;
  }
  constexpr int options =
      UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE;
  utf8proc_uint8_t* mapped = nullptr;
  const auto size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text),
                                 &mapped, static_cast<utf8proc_option_t>(options));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(mapped, std::free);
  return size < 0 ? std::nullopt : std::optional(std::string(mapped, mapped + size));
}

/// The length of the blank that `text` starts with, or 0.
std::size_t leading_blank(std::string_view text) {
  const auto* blank = std::ranges::find_if(blanks, [&](auto each) { return text.starts_with(each); });
  return blank == blanks.end() ? 0 : blank->size();
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  while (const std::size_t length = leading_blank(text)) text.remove_prefix(length);
  while (true) {
    const auto* blank = std::ranges::find_if(blanks, [&](auto each) { return text.ends_with(each); });
    if (blank == blanks.end()) return text;
    text.remove_suffix(blank->size());
  }
}

std::optional<std::string> from_utf16(std::string_view text) {
  std::string result(2 * text.size(), '\0');
  std::size_t left = text.size();
  std::size_t room = result.size();
  char* in = const_cast<char*>(text.data());
  char* out = result.data();
  iconv_t converter = ::iconv_open("UTF-8", "UTF-16");
  ::iconv(converter, &in, &left, &out, &room);
  ::iconv_close(converter);
  result.resize(result.size() - room);
  return left == 0 ? std::optional(std::move(result)) : std::nullopt;
}

bool is_utf8(std::string_view text) { return is_ascii(text) || normalised(text); }

std::string folded(std::string_view text) {
  std::string spaced;
  for (const char letter : normalised(text).value_or(std::string(text))) {
    const bool blank = std::isspace(static_cast<unsigned char>(letter)) != 0;
    if (!blank || (!spaced.empty() && spaced.back() != ' ')) spaced += blank ? ' ' : letter;
  }
  if (spaced.ends_with(' ')) spaced.pop_back();
  return spaced;
}

std::string snake_case(std::string_view name) {
  std::string words;
  unsigned char before = ' ';
  for (const unsigned char letter : name) {
    if (std::isupper(letter) != 0 && std::islower(before) != 0) words += ' ';
    words += letter >= 0x80 || std::isalnum(letter) != 0 ? static_cast<char>(letter) : ' ';
    before = letter;
  }
  words = folded(words);
  std::ranges::replace(words, ' ', '_');
  return words;
}

std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words(1);
  for (const char letter : snake_case(name)) letter == '_' ? words.emplace_back() : words.back() += letter;
  return words;
}

std::string name_key(std::string_view name) {
  std::string key = snake_case(name);
  std::erase(key, '_');
  return key;
}

std::vector<std::string> split_at_commas(std::string_view text) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    parts.emplace_back(trimmed(text.substr(start, end - start)));
    start = end + 1;
  }
  return parts;
}

std::optional<bool> parse_truth(std::string_view text) {
  // NumPy's savetxt and MATLAB's save write 1.0000000e+00.
  if (const auto mantissa = text.substr(0, text.size() - 4); text.ends_with("0e+00")) {
    const std::size_t point = mantissa.find_last_not_of('0');
    if (point != std::string_view::npos && mantissa[point] == '.') text = mantissa.substr(0, point);
  }
  if (text.ends_with(".0") || text.ends_with(",0")) text.remove_suffix(2);
  if (text == "1" || text == "+1") return true;
  if (text == "0" || text == "-1") return false;
  std::string word = name_key(text);
  for (const std::string_view ending : truth_endings) {
    if (word.size() > ending.size() + 2 && word.ends_with(ending)) word.resize(word.size() - ending.size());
  }
  if (among(word, true_words)) return true;
  if (among(word, false_words)) return false;
  return std::nullopt;
}

bool is_file_name(std::string_view text) {
  const std::size_t dot = text.rfind('.');
  return dot != std::string_view::npos && text.size() - dot >= 4 && text.size() - dot <= 5 &&
         std::isalpha(static_cast<unsigned char>(text[dot + 1])) != 0;
}

std::string shown(std::string_view text) {
  constexpr std::size_t longest = 80;
  if (text.size() <= longest) return '`' + std::string(text) + '`';
  std::size_t end = longest;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) --end;
  return '`' + std::string(text.substr(0, end)) + "...`";
}

}  // namespace matchbench
