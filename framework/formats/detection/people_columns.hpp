// The columns that name the samples and the subjects in a table of samples.
#pragma once

#include <optional>
#include <span>
#include <string_view>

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

}  // namespace matchbench
