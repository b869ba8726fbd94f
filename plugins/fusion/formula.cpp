#include <memory>

#include "formula_functions.hpp"
#include "formula_parser.hpp"

namespace formula {

class Formula : public mb::Normalizer {
 public:
  static constexpr auto name = "formula";
  static constexpr auto help =
      R"(Any arithmetic on the normalised scores, such as `0.7 * face + max(finger, 0)`

A system's name stands for its normalised score, so add `normalize: none` to work on the scores as
they are. A formula has at most 2,000 characters, and may hold:

- `+ - * / ^` and brackets, with the usual precedence.
- `abs`, `sqrt`, `log`, `exp` and `tanh` of one value. `log` is the natural logarithm.
- `min`, `max`, `sum`, `product`, `mean` and `median` of any number of values.
- A choice, as in `if(face > 2, face, face + finger)`. `<`, `>`, `<=` and `>=` give 1 or 0.
- `if_failed(face, finger)`, which is the first value, or the second where the first has failed.

A value that rests on a failed input has failed too, and so has one that is undefined, such as the
root of a negative number.)";
  static constexpr std::array options{
      option,
      mb::text_option("formula",
                      "arithmetic on the systems in `of`; put a name such as \"face-c\" in double quotes"),
      mb::choice_option("on_failure", "`skip` lets min, max, sum, product, mean and median use the rest",
                        "fail|skip", "fail")};

  explicit Formula(const mb::Settings& settings)
      : Normalizer(settings), text_(settings.text("formula")), skips_(settings.text("on_failure") == "skip") {
    std::ranges::replace_if(
        text_, [](char letter) { return letter == '\n' || letter == '\r' || letter == '\t'; }, ' ');
    std::size_t depth = 0;
    for (Token& token : parse(text_)) {
      depth_ = std::max(depth_, depth = depth + 1 - token.arguments);
      const Function* function = token.kind == Token::Kind::call ? &function_for(token) : nullptr;
      steps_.push_back({std::move(token), function});
    }
    if (std::ranges::none_of(steps_, [](const Step& step) { return step.token.kind == Token::Kind::input; }))
      throw mb::Refusal("the formula names no system, so all its scores would be equal");
  }

  std::string fit(const mb::Columns& calibration) const {
    for (const Step& step : steps_) {
      if (step.token.kind == Token::Kind::input) input_for(step.token, calibration);
    }
    return Normalizer::fit(calibration);
  }

  void apply(const mb::Columns& columns, std::span<double> fused) const {
    if (columns.inputs() != inputs()) throw mb::Refusal("the model was fitted on another number of systems");
    constexpr std::size_t stretch = 512;
    // NOLINTNEXTLINE(*-avoid-c-arrays): a vector would fill what is written before it is read
    const auto room = std::make_unique_for_overwrite<double[]>(depth_ * stretch);
    std::vector<double*> stack(depth_);
    for (std::size_t level = 1; level < depth_; ++level) stack[level] = &room[level * stretch];
    for (std::size_t first = 0; first < fused.size(); first += stretch) {
      const std::size_t count = std::min(stretch, fused.size() - first);
      stack[0] = &fused[first];
      std::size_t top = 0;
      for (const auto& [token, function] : steps_) {
        top -= token.arguments;
        if (function != nullptr) {
          function->run({{&stack[top], token.arguments}, count, stack[top], skips_});
        } else if (token.kind == Token::Kind::number) {
          fill(stack[top], count, token.number);
        } else {
          const std::size_t input = input_for(token, columns);
          normalize(input, columns[input].subspan(first, count), stack[top]);
        }
        ++top;
      }
    }
  }

 private:
  struct Step {
    Token token;
    const Function* function;
  };

  MB_VECTORISED static void fill(double* values, std::size_t count, double value) {
    std::fill_n(values, count, value);
  }

  const Function& function_for(const Token& token) const {
    std::string known;
    const Function* namesake = nullptr;
    for (const Function& function : functions) {
      if (function.name.front() >= 'a') known += (known.empty() ? "" : ", ") + std::string(function.name);
      if (function.name != token.text) continue;
      if (function.arguments == 0 || function.arguments == token.arguments) return function;
      namesake = &function;
    }
    if (namesake == nullptr)
      refuse_at(text_, token.place, "`" + token.text + "` is none of the functions " + known);
    refuse_at(text_, token.place,
              "`" + token.text + "` takes " + std::to_string(namesake->arguments) +
                  (namesake->arguments == 1 ? " argument" : " arguments"));
  }

  std::size_t input_for(const Token& token, const mb::Columns& columns) const {
    for (std::size_t input = 0; input < columns.inputs(); ++input) {
      if (columns.name(input) == token.text) return input;
    }
    std::string known;
    for (std::size_t input = 0; input < columns.inputs(); ++input) {
      const std::string own = columns.name(input);
      const bool bare =
          std::ranges::all_of(own, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
      known += (input == 0 ? "" : ", ") + (bare ? own : '"' + own + '"');
    }
    refuse_at(text_, token.place, "`" + token.text + "` is none of the systems in `of`: write " + known);
  }

  std::string text_;
  bool skips_;
  std::vector<Step> steps_;
  std::size_t depth_ = 0;  ///< Of the stack.
};

}  // namespace formula

MATCHBENCH_PLUGINS(formula::Formula)
