// What a formula can call. Each function works on runs of scores, so that it costs little more than a
// compiled rule does.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>
#include <vector>

#include "matchbench/normalizer.hpp"

// Clang 16 cannot compile a template for several instruction sets.
#ifdef __clang__
#define VECTORISED_TEMPLATE
#else
#define VECTORISED_TEMPLATE MB_VECTORISED
#endif

namespace formula {

struct Call {
  std::span<const double* const> arguments;
  std::size_t count;
  double* out;  ///< Shares no memory with any argument but the first.
  bool skips_failures;
};

template <auto Operation>
VECTORISED_TEMPLATE void unary(const Call& call) {
  const double* x = call.arguments[0];
  for (std::size_t i = 0, count = call.count; i < count; ++i) call.out[i] = Operation(x[i]);
}

template <auto Operation>
VECTORISED_TEMPLATE void combine(const double* x, const double* y, std::size_t count, double* out) {
  for (std::size_t i = 0; i < count; ++i) out[i] = Operation(x[i], y[i]);
}

template <auto Operation>
void binary(const Call& call) {
  combine<Operation>(call.arguments[0], call.arguments[1], call.count, call.out);
}

/// For operations that would turn a failure into a number.
template <auto Operation>
double failing(double x, double y) {
  return std::isnan(x) || std::isnan(y) ? mb::nan : static_cast<double>(Operation(x, y));
}
template <auto Operation>
double skipping(double x, double y) {
  return std::isnan(x) ? y : std::isnan(y) ? x : Operation(x, y);
}

template <auto Operation>
void reduce(const Call& call) {
  const auto step = call.skips_failures ? combine<skipping<Operation>> : combine<failing<Operation>>;
  const double* so_far = call.arguments[0];
  for (const double* next : call.arguments.subspan(1)) {
    step(so_far, next, call.count, call.out);
    so_far = call.out;
  }
  if (so_far != call.out) std::copy_n(so_far, call.count, call.out);
}

inline double plus(double x, double y) { return x + y; }
inline double minus(double x, double y) { return x - y; }
inline double times(double x, double y) { return x * y; }
inline double over(double x, double y) { return x / y; }
inline double power(double x, double y) { return std::pow(x, y); }
inline double lower(double x, double y) { return std::min(x, y); }
inline double higher(double x, double y) { return std::max(x, y); }
inline double if_failed(double x, double y) { return std::isnan(x) ? y : x; }
inline bool below(double x, double y) { return x < y; }
inline bool above(double x, double y) { return x > y; }
inline bool at_most(double x, double y) { return x <= y; }
inline bool at_least(double x, double y) { return x >= y; }
inline double negative(double x) { return -x; }
inline double absolute(double x) { return std::abs(x); }
inline double root(double x) { return std::sqrt(x); }
inline double logarithm(double x) { return std::log(x); }
inline double exponential(double x) { return std::exp(x); }
inline double hyperbolic_tangent(double x) { return std::tanh(x); }

MB_VECTORISED inline void choose(const Call& call) {
  const double* condition = call.arguments[0];
  const double* yes = call.arguments[1];
  const double* no = call.arguments[2];
  for (std::size_t i = 0, count = call.count; i < count; ++i) {
    const double first = yes[i];
    const double second = no[i];
    call.out[i] = std::isnan(condition[i]) ? mb::nan : condition[i] != 0 ? first : second;
  }
}

inline double count_unless_failed(double count, double x) { return count + (std::isnan(x) ? 0 : 1); }

inline void mean(const Call& call) {
  std::vector<double> counts(call.count);
  for (const double* argument : call.arguments)
    combine<count_unless_failed>(counts.data(), argument, call.count, counts.data());
  reduce<plus>(call);
  combine<over>(call.out, counts.data(), call.count, call.out);
}

inline void median(const Call& call) {
  std::vector<double> values;
  for (std::size_t i = 0; i < call.count; ++i) {
    values.clear();
    for (const double* argument : call.arguments) {
      if (!std::isnan(argument[i])) values.push_back(argument[i]);
    }
    const std::size_t needed = call.skips_failures ? 1 : call.arguments.size();
    call.out[i] = values.size() < needed ? mb::nan : mb::detail::median(values);
  }
}

struct Function {
  std::string_view name;
  std::size_t arguments;  ///< 0 for any number.
  void (*run)(const Call&);
};

inline const auto functions = std::to_array<Function>({
    {"+", 2, binary<plus>},
    {"-", 2, binary<minus>},
    {"-", 1, unary<negative>},
    {"*", 2, binary<times>},
    {"/", 2, binary<over>},
    {"^", 2, binary<failing<power>>},
    {"<", 2, binary<failing<below>>},
    {">", 2, binary<failing<above>>},
    {"<=", 2, binary<failing<at_most>>},
    {">=", 2, binary<failing<at_least>>},
    {"abs", 1, unary<absolute>},
    {"sqrt", 1, unary<root>},
    {"log", 1, unary<logarithm>},
    {"exp", 1, unary<exponential>},
    {"tanh", 1, unary<hyperbolic_tangent>},
    {"if", 3, choose},
    {"if_failed", 2, binary<if_failed>},
    {"min", 0, reduce<lower>},
    {"max", 0, reduce<higher>},
    {"sum", 0, reduce<plus>},
    {"product", 0, reduce<times>},
    {"mean", 0, mean},
    {"median", 0, median},
});

}  // namespace formula
