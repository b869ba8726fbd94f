// Samples whose columns come from their files' names, as in `faces/{subject}/{shot}.jpg`.
#include <fmt/core.h>
#include <strings.h>

#include <filesystem>

#include "base/text.hpp"
#include "formats/context.hpp"
#include "formats/readers/sample_tables.hpp"

namespace matchbench {
namespace {

/// Fixed text, then a placeholder unless the pattern ends there. `*` is a placeholder with no name.
struct PatternPiece {
  std::string fixed;
  std::optional<std::string> name;
};

using Captures = std::map<std::string, std::string>;

std::vector<PatternPiece> parse_pattern(std::string_view pattern, const Location& where) {
  constexpr std::size_t most_placeholders = 16;
  std::vector<PatternPiece> pieces;
  for (std::size_t open = 0; (open = pattern.find_first_of("{*")) != std::string_view::npos;) {
    const std::size_t close = pattern[open] == '*' ? open : pattern.find_first_of("}/", open);
    if (close == std::string_view::npos || pattern[close] == '/')
      throw InputError("a `{` in the pattern is never closed", where);
    if (open == 0 && !pieces.empty())
      throw InputError("two placeholders touch, so nothing says where one ends", where,
                       "keep only one of them");
    pieces.push_back({std::string(pattern.substr(0, open)),
                      std::string(pattern.substr(open + 1, close == open ? 0 : close - open - 1))});
    pattern.remove_prefix(close + 1);
  }
  if (pieces.empty() || pieces.size() > most_placeholders) {
    throw InputError(fmt::format("a pattern needs from 1 to {} placeholders", most_placeholders), where,
                     "write it like `faces/{subject}/{shot}.jpg`");
  }
  pieces.push_back({std::string(pattern)});
  return pieces;
}

/// Finds up to two readings of a path, the one with the longest early placeholders first.
class PathMatcher {
 public:
  PathMatcher(std::span<const PatternPiece> pieces, std::string_view path) { match(pieces, path, {}); }
  const std::vector<Captures>& readings() const { return readings_; }

 private:
  void match(std::span<const PatternPiece> pieces, std::string_view path, const Captures& captures) {
    const auto& [fixed, name] = pieces[0];
    if (path.size() < fixed.size() || ::strncasecmp(path.data(), fixed.data(), fixed.size()) != 0 ||
        steps_left_ == 0)
      return;
    --steps_left_;
    path.remove_prefix(fixed.size());
    if (!name) {
      if (path.empty() && std::ranges::count(readings_, captures) == 0) readings_.push_back(captures);
      return;
    }
    for (std::size_t size = std::min(path.find('/'), path.size()) + 1;
         size-- > (name->empty() ? 0 : 1) && readings_.size() < 2;) {
      Captures more = captures;
      if (!name->empty() &&
          more.try_emplace(*name, path.substr(0, size)).first->second != path.substr(0, size))
        continue;
      match(pieces.subspan(1), path.substr(size), more);
    }
  }

  std::vector<Captures> readings_;
  std::size_t steps_left_ = 100'000;
};

/// The files exactly `depth` folders below `root`, without hidden ones, relative to it and in order.
std::vector<std::string> files_below(const std::string& root, int depth, const Location& where) {
  namespace fs = std::filesystem;
  std::vector<std::string> files;
  const std::string start = root.empty() ? "./" : root;
  try {
    for (fs::recursive_directory_iterator entry(start, fs::directory_options::follow_directory_symlink);
         entry != end(entry); ++entry) {
      const bool hidden = entry->path().filename().string().starts_with('.');
      if (hidden || entry.depth() == depth) entry.disable_recursion_pending();
      if (!hidden && entry.depth() == depth && !entry->is_directory())
        files.push_back(entry->path().string().substr(start.size()));
    }
  } catch (const fs::filesystem_error& error) {
    throw InputError(fmt::format("cannot list `{}`: {}", start, error.code().message()), where);
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

SampleFile read_sample_pattern(InputContext& context) {
  const std::string& whole = context.request.pattern;
  const Location& named_at = context.request.where;
  const std::string root = whole.substr(0, whole.rfind('/', whole.find_first_of("{*")) + 1);
  const std::string pattern = whole.substr(root.size());
  const auto pieces = parse_pattern(pattern, named_at);
  const auto files = files_below(root, static_cast<int>(std::ranges::count(pattern, '/')), named_at);
  Samples samples;
  std::map<std::string, std::vector<std::string>> columns;
  bool warned = false;
  for (const auto& file : files) {
    const PathMatcher matcher(pieces, file);
    if (matcher.readings().empty()) continue;
    std::vector<std::string> parts;
    for (const auto& [name, text] : matcher.readings()[0]) {
      columns[name].push_back(text);
      parts.push_back(name + ' ' + shown(text));
    }
    if (matcher.readings().size() > 1 && !std::exchange(warned, true)) {
      context.warnings.push_back(fmt::format(
          "{} fits the pattern in more than one way. Early placeholders take as much as they can: {}.",
          shown(file), join(parts, ", ")));
    }
    samples.ids.push_back(file);
    samples.paths.push_back(root + file);
  }
  samples.count = samples.ids.size();
  if (samples.count == 0) {
    throw InputError(
        fmt::format("no file matches `{}`", whole), named_at,
        files.empty() ? "there are no files at that depth" : "there are files such as " + shown(files[0]));
  }
  const std::size_t others = files.size() - samples.count;
  context.remarks.push_back(
      fmt::format("{} files match {}{}.", with_commas(samples.count), shown(pattern),
                  others == 0 ? "" : fmt::format("; {} beside them do not", with_commas(others))));
  const Locator where = [paths = samples.paths](std::size_t row) { return Location{paths[row]}; };
  check_encoding(Labels::of(samples.ids), where);
  if (columns.contains("id")) samples.ids = distinct_ids(Labels::of(columns["id"]), where);
  samples.subjects = Labels::of(columns["subject"]);
  for (const auto& [column, texts] : columns) {
    for (const auto& name : wanted_as(column, context)) {
      context.spellings.unify(name, samples.attributes[name] = Labels::of(texts), context.warnings);
    }
  }
  return {std::move(samples), where};
}

}  // namespace matchbench
