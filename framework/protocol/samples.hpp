// Samples, their subjects and their attributes.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace matchbench {

/// A list of texts that its copies share, since a column of measurements has nearly one for each sample.
class Names {
 public:
  using value_type = std::string;  // NOLINT(readability-identifier-naming): the standard's name

  // NOLINTBEGIN(*-explicit-*): it stands in for a vector
  Names() = default;
  Names(std::vector<std::string> texts)
      : texts_(std::make_shared<std::vector<std::string>>(std::move(texts))) {}
  Names(std::initializer_list<std::string> texts) : Names(std::vector(texts)) {}
  operator const std::vector<std::string>&() const { return texts(); }
  // NOLINTEND(*-explicit-*)

  std::size_t size() const { return texts().size(); }
  bool empty() const { return texts().empty(); }
  const std::string* begin() const { return texts().data(); }
  const std::string* end() const { return begin() + size(); }
  const std::string& operator[](std::size_t code) const { return (*texts_)[code]; }
  /// Whether one is a copy of the other, so that equal codes mean equal texts.
  bool shares(const Names& other) const { return texts_ == other.texts_; }
  bool operator==(const Names& other) const { return shares(other) || texts() == other.texts(); }

  /// The texts to change or to move out, which are copied first if they are shared.
  std::vector<std::string>& own();
  void push_back(std::string text) { own().push_back(std::move(text)); }

 private:
  const std::vector<std::string>& texts() const {
    static const std::vector<std::string> none;
    return texts_ ? *texts_ : none;
  }

  std::shared_ptr<std::vector<std::string>> texts_;
};

/// Numbers `codes`, which are below `count`, anew in order of first appearance, and gives the old code of
/// each new one.
std::vector<std::uint32_t> renumber(std::span<std::uint32_t> codes, std::size_t count);

/// A column of text in which row i holds `names[codes[i]]`. Names are distinct, in any order.
struct Labels {
  Names names;
  std::vector<std::uint32_t> codes;

  static Labels of(std::span<const std::string> texts);
  bool empty() const { return codes.empty(); }
  const std::string& operator[](std::size_t row) const { return names[codes[row]]; }
  bool same(std::size_t row, const Labels& other, std::size_t other_row) const {
    return names.shares(other.names) ? codes[row] == other.codes[other_row]
                                     : (*this)[row] == other[other_row];
  }
  Labels subset(std::span<const std::uint32_t> rows) const;
  /// With only the names that some row holds.
  Labels compact() const;
  /// Adds those rows of `other`. One that it does not have gets the empty label.
  void append(const Labels& other, std::span<const std::uint32_t> rows);
};

using Attributes = std::map<std::string, Labels>;

/// A table of samples. A column that the input lacks is empty; every other has `count` rows. Where a
/// score file has no sample ids, a row stands for all the samples with one subject and one set of labels.
struct Samples {
  std::size_t count = 0;
  std::vector<std::string> ids;  ///< Distinct.
  Labels subjects;
  Attributes attributes;
  std::vector<std::string> paths;     ///< Of the samples' files, ready to open.
  std::vector<std::string> contents;  ///< In place of files, for simulated samples.
  std::vector<std::uint32_t> rows;    ///< In the experiment's sample table.

  /// These two are of a table as it was read, not of a subset.
  bool unnamed = false;  ///< The input had no ids, so they were made up.
  /// If it was made of the probes' table and the references': their sizes, and each sample's row in the one
  /// followed by the other. A sample in both stands once.
  struct {
    std::vector<std::size_t> tables;
    std::vector<std::uint32_t> rows;
  } stacked;

  Samples subset(std::span<const std::uint32_t> chosen) const;
  /// Likewise, for a caller that has the ids already.
  Samples subset_without_ids(std::span<const std::uint32_t> chosen) const;
};

}  // namespace matchbench
