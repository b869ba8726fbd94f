// From the text of a formula to its steps in postfix order.
#pragma once

#include <boost/spirit/home/x3.hpp>
#include <string>
#include <vector>

#include "matchbench/plugin.hpp"

namespace formula {

struct Token {
  enum class Kind { number, input, call };

  Kind kind;
  std::string text;  ///< The name of an input, a function or an operator.
  double number = 0;
  std::size_t arguments = 0;
  std::size_t place = 0;  ///< Of a name in the formula.
};

/// Shows the formula with a mark under `place`.
[[noreturn]] inline void refuse_at(const std::string& formula, std::size_t place, const std::string& cause) {
  constexpr std::size_t margin = 50;
  const std::size_t first = place > margin ? place - margin : 0;
  throw mb::Refusal(cause + "\n    " + formula.substr(first, 2 * margin) + "\n    " +
                    std::string(place - first, ' ') + '^');
}

namespace grammar {

namespace x3 = boost::spirit::x3;

struct State {
  std::string::const_iterator start;
  std::vector<Token> done;
  std::vector<Token> open;  ///< Names whose arguments are being read.
};

State& state(const auto& context) { return x3::get<State>(context); }

inline auto apply(const char* name, std::size_t arguments) {
  return [=](const auto& context) { state(context).done.push_back({Token::Kind::call, name, 0, arguments}); };
}
const auto add_number = [](const auto& context) {
  const auto& digits = x3::_attr(context);
  const auto number = mb::parse_number<double>(std::string(digits.begin(), digits.end()));
  x3::_pass(context) = number.has_value();
  if (number) state(context).done.push_back({Token::Kind::number, "", *number});
};
const auto open_name = [](const auto& context) {
  const auto& name = x3::_attr(context);
  const auto place = static_cast<std::size_t>(name.begin() - state(context).start);
  state(context).open.push_back({Token::Kind::input, {name.begin(), name.end()}, 0, 0, place});
};
const auto add_argument = [](const auto& context) {
  state(context).open.back().kind = Token::Kind::call;
  ++state(context).open.back().arguments;
};
const auto close_name = [](const auto& context) {
  state(context).done.push_back(state(context).open.back());
  state(context).open.pop_back();
};

// The rules' names are what an error says was expected.
constexpr const char* operand = "a number, a name or `(`";
const x3::rule<struct Comparison> comparison = operand;
const x3::rule<struct Sum> sum = operand;
const x3::rule<struct Product> product = operand;
const x3::rule<struct Signed> factor = operand;

const auto letter = x3::char_("a-zA-Z_");
const auto bare_name = x3::lexeme[x3::raw[letter >> *(letter | x3::char_("0-9"))][open_name]];
const auto quoted_name = x3::lexeme['"' > x3::raw[*~x3::char_('"')][open_name] > '"'];
const auto arguments = '(' > comparison[add_argument] > *(',' > comparison[add_argument]) > ')';
const auto atom = (&x3::char_("0-9.") >> x3::raw[x3::double_][add_number]) | ('(' > comparison > ')') |
                  ((quoted_name | (bare_name >> -arguments)) >> x3::eps[close_name]);

const auto factor_def =
    ('-' > factor)[apply("-", 1)] | ('+' > factor) | (atom >> -('^' > factor)[apply("^", 2)]);
const auto product_def = factor >> *(('*' > factor)[apply("*", 2)] | ('/' > factor)[apply("/", 2)]);
const auto sum_def = product >> *(('+' > product)[apply("+", 2)] | ('-' > product)[apply("-", 2)]);
const auto comparison_def = sum >> -(("<=" > sum)[apply("<=", 2)] | (">=" > sum)[apply(">=", 2)] |
                                     ('<' > sum)[apply("<", 2)] | ('>' > sum)[apply(">", 2)]);

BOOST_SPIRIT_DEFINE(comparison, sum, product, factor)  // NOLINT(misc-no-recursion): the length is limited

}  // namespace grammar

inline std::vector<Token> parse(const std::string& formula) {
  namespace x3 = boost::spirit::x3;
  constexpr std::size_t longest = 2000;
  if (formula.size() > longest) throw mb::Refusal("a formula may have at most 2,000 characters");
  grammar::State state{formula.begin()};
  auto next = formula.begin();
  const auto refuse = [&](std::string::const_iterator at, const std::string& expected) {
    const auto place = formula.find_first_not_of(' ', static_cast<std::size_t>(at - formula.begin()));
    refuse_at(formula, std::min(place, formula.size()), "the formula needs " + expected + " here");
  };
  try {
    x3::phrase_parse(next, formula.end(), x3::with<grammar::State>(state)[x3::expect[grammar::comparison]],
                     x3::char_(' '));
  } catch (const x3::expectation_failure<std::string::const_iterator>& failure) {
    std::string expected = failure.which();
    std::ranges::replace(expected, '\'', '`');
    refuse(failure.where(), expected);
  }
  if (next != formula.end()) refuse(next, "an operator");
  return state.done;
}

}  // namespace formula
