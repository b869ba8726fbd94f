// The columns that name the samples and the subjects in a table of samples.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/detection/vocabulary.hpp"
#include "formats/text/table.hpp"

namespace matchbench {

/// The column with the first of these names, or its plural, that the table has.
std::optional<std::size_t> column_called(const Table& table, std::span<const std::string_view> names);

/// The column whose name, or its singular, has the least rank.
std::optional<std::size_t> column_called(const Table& table, NameRank rank);

/// The column of a table of subjects that holds their ids, such as `wanted`. It is never one that only
/// numbers the rows, which would meet subjects that are small numbers by accident.
std::size_t key_column(const Table& table, std::span<const std::string> wanted);

/// The subjects of a table that calls no column so, but must have them: a column such as `label` or `y`, as
/// in machine learning. It has more values than the two of a class, and if it is `id` or `name` they repeat.
std::optional<std::size_t> label_column(const Table& table);

/// The first column in which each row has a file of its own.
std::optional<std::size_t> column_of_files(const Table& table);

/// Offers as the subjects the columns whose values repeat, if any. The advice also gives the `other` names.
std::string subject_advice(const Table& table,
                           const std::vector<std::pair<std::string, std::string>>& other = {});

}  // namespace matchbench
