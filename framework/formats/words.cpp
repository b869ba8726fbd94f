#include "formats/words.hpp"

#include <iconv.h>

#include <array>
#include <cctype>
#include <clocale>
#include <cstdint>
#include <cstring>
#include <cwctype>

namespace matchbench {
namespace {

constexpr auto blanks = std::to_array<std::string_view>(
    {" ", "\t", "\r", "\n", "\x1A", "\u00A0", "\u202F", "\u200B", byte_order_mark});

constexpr auto true_words =
    std::to_array<std::string_view>({"true", "t", "yes", "y", "genuine", "target", "tgt", "mated", "mate",
                                     "match", "same", "client", "positive"});
constexpr auto false_words = std::to_array<std::string_view>(
    {"false", "f", "no", "n", "impostor", "imposter", "imp", "nontarget", "nonmated", "nonmate", "nonmatch",
     "nomatch", "mismatch", "different", "diff", "negative"});

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

std::string lower_case(std::string_view text) {
  const auto wide = is_ascii(text) ? std::nullopt : converted(text, "UTF-8", "WCHAR_T");
  static const locale_t unicode = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (!wide || unicode == nullptr) {
    std::string lower(text);
    for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return lower;
  }
  std::wstring letters(wide->size() / sizeof(wchar_t), L' ');
  std::memcpy(letters.data(), wide->data(), wide->size());
  for (wchar_t& letter : letters) letter = static_cast<wchar_t>(::towlower_l(letter, unicode));
  return converted({reinterpret_cast<const char*>(letters.data()), wide->size()}, "WCHAR_T", "UTF-8")
      .value_or("");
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

std::optional<std::string> converted(std::string_view text, const char* from, const char* to) {
  iconv_t converter = ::iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
  std::string result(text.size() * (std::string_view(to) == "UTF-8" ? 2 : sizeof(wchar_t)), '\0');
  char* in = const_cast<char*>(text.data());
  char* out = result.data();
  std::size_t in_left = text.size();
  std::size_t out_left = result.size();
  ::iconv(converter, &in, &in_left, &out, &out_left);
  ::iconv_close(converter);
  if (in_left != 0) return std::nullopt;
  result.resize(result.size() - out_left);
  return result;
}

bool is_utf8(std::string_view text) { return is_ascii(text) || converted(text, "UTF-8", "WCHAR_T"); }

std::string folded(std::string_view text) {
  std::string spaced;
  for (text = trimmed(text); !text.empty();) {
    const std::size_t blank =
        std::isgraph(static_cast<unsigned char>(text[0])) != 0 ? 0 : leading_blank(text);
    if (blank == 0 || !spaced.ends_with(' ')) spaced += blank == 0 ? text[0] : ' ';
    text.remove_prefix(std::max<std::size_t>(blank, 1));
  }
  return lower_case(spaced);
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

std::string name_key(std::string_view name) {
  std::string key = snake_case(name);
  std::erase(key, '_');
  return key;
}

std::optional<bool> parse_truth(std::string_view text) {
  if (text.ends_with(".0") || text.ends_with(",0")) text.remove_suffix(2);
  if (text == "1" || text == "+1") return true;
  if (text == "0" || text == "-1") return false;
  const std::string word = name_key(text);
  if (among(word, true_words)) return true;
  if (among(word, false_words)) return false;
  return std::nullopt;
}

std::string shown(std::string_view text) {
  constexpr std::size_t longest = 80;
  if (text.size() <= longest) return '`' + std::string(text) + '`';
  std::size_t end = longest;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) --end;
  return '`' + std::string(text.substr(0, end)) + "...`";
}

}  // namespace matchbench
