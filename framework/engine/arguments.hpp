// The flags of `run` and `eval`, by which the command line and the C API both ask for an evaluation.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/machine.hpp"

namespace matchbench {

inline constexpr std::uint32_t most_shards = 100000;

struct Parameter {
  enum Count { at_most_once, once, any_number, at_least_once };

  std::string name;   ///< `--out` for a flag; `FILE` for a positional argument.
  std::string value;  ///< What a flag takes, such as `DIR`; empty for a switch or a positional argument.
  std::string help;
  Count count = at_most_once;
};

/// What was typed, by the parameter's name. Any name may be asked for.
class Arguments {
 public:
  void set(const std::string& name, std::vector<std::string> values) { given_[name] = std::move(values); }
  void add(const std::string& name, std::string value) { given_[name].push_back(std::move(value)); }

  bool has(const std::string& name) const;
  std::vector<std::string> all(const std::string& name) const;
  std::string text(const std::string& name, const std::string& fallback = {}) const;
  /// Throws an InputError unless it is absent or a whole number from `least` to `most`.
  std::optional<std::uint32_t> whole(const std::string& name, std::uint32_t least, std::uint32_t most) const;
  /// Throws an InputError if it is given, but empty.
  std::string folder(const std::string& name, const std::string& fallback) const;

  /// Refuses one that was given but never asked for.
  void refuse_unknown() const;

 private:
  std::map<std::string, std::vector<std::string>> given_;
  mutable std::set<std::string> asked_;
};

/// By default, the processors that this process is granted and half of its memory.
Machine machine_from(const Arguments& arguments);

}  // namespace matchbench
