// Sentences that the terminal, the CSV files and the page each set in their own way.
#pragma once

#include <initializer_list>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace matchbench {

class Phrase {
 public:
  enum class Style { plain, strong, code, system, term };
  struct Span {
    Style style;
    std::string text;
    std::string behind;  ///< A system's name, or a term spelt out.
  };

  Phrase() = default;
  // NOLINTBEGIN(google-explicit-constructor): text is a phrase.
  Phrase(std::string text) : Phrase(Span{Style::plain, std::move(text)}) {}
  Phrase(const char* text) : Phrase(std::string(text)) {}
  // NOLINTEND(google-explicit-constructor)
  explicit Phrase(Span span);

  [[nodiscard]] const std::vector<Span>& spans() const { return spans_; }
  [[nodiscard]] bool empty() const { return spans_.empty(); }
  Phrase& operator+=(const Phrase& more);
  /// Appends a further sentence, after a space.
  Phrase& then(const Phrase& sentence);
  /// With a capital and a full stop, unless it is empty. Names keep their case.
  [[nodiscard]] Phrase as_sentence() const;

 private:
  std::vector<Span> spans_;
};

Phrase filled_pattern(std::string_view pattern, std::initializer_list<Phrase> parts);

/// Fills each `{}` of `pattern` with a part.
template <class... Parts>
Phrase phrase(std::string_view pattern, const Parts&... parts) {
  return filled_pattern(pattern, {Phrase(parts)...});
}

Phrase strong(std::string text);
Phrase code(std::string text);
/// An abbreviation, which is spelt out where a reader first meets it.
Phrase term(std::string label, std::string long_label);
/// `a`, `a and b`, or `a, b and c`; past `most`, the rest are counted.
Phrase listed_phrases(std::vector<Phrase> items, std::size_t most = 4);

/// Keeps track of the terms that one reader has met.
class Reader {
 public:
  /// A span's words: `EER (equal error rate)` the first time, and then `EER`.
  std::string words(const Phrase::Span& span);
  std::string plain(const Phrase& phrase);
  [[nodiscard]] bool has_met(const std::string& label) const { return met_.contains(label); }

 private:
  std::set<std::string> met_;
};

}  // namespace matchbench
