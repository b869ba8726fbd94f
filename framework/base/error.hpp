// Mistakes in what the user supplied, and how they are shown.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace matchbench {

/// A place in a user's file. Lines and columns count from 1, and 0 is unknown.
struct Location {
  std::string file;
  std::size_t line = 0;
  std::size_t column = 0;
  std::size_t width = 0;  ///< Bytes to underline.
  std::string text;       ///< The whole line, if it is to be quoted.
};

/// Bad input or usage: exit status 2. `what()` is the whole message: cause, place and remedy.
class InputError : public std::runtime_error {
 public:
  explicit InputError(std::string_view cause, const Location& where = {}, std::string_view help = {});

  struct Parts {
    std::string cause;
    Location where;
    std::string help;
  };
  const Parts& parts() const { return *parts_; }

 private:
  std::shared_ptr<const Parts> parts_;  // Unlike strings, it is copied without throwing.
};

/// "did you mean `x`?" if one of `known` is close to `typed`; otherwise a short list of them.
std::string suggestion(std::string_view typed, std::span<const std::string> known);

}  // namespace matchbench
