// Files with no header, whose contents alone say what they are.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/detection/reading.hpp"

namespace matchbench {

/// The most columns for which a header is guessed.
inline constexpr std::size_t widest_headerless = 8;

/// Without a header that names nothing, such as pandas' `,0`.
Sheet headerless_sheet(const SharedFile& file, std::optional<char> delimiter = {});

/// Takes the first row for the sheet's names.
void skip_first_row(Sheet& sheet);

/// A list of scores, if the file can be nothing else.
std::optional<Reading> as_plain_list(const SharedFile& file, const ScoresRequest& request,
                                     const Expected& expected);

/// LFW's list of pairs, or one with two lines for each pair. Where scores are expected, only LFW's with a
/// score on each line; one that surely has none is refused.
std::optional<Reading> as_face_list(const Sheet& sheet, const std::string& format, const Expected& expected);

/// Whether the first row is the header of LFW's list as CSV, which fits only its mated rows.
bool has_lfw_header(const Sheet& sheet);

/// The header that rows of pairs would have, with `-` for a column to pass over; nothing if they are not
/// such rows. Refuses rows that could have two headers.
std::optional<std::vector<std::string>> guess_header(const Sheet& sheet, const ScoresRequest& request,
                                                     const Expected& expected);

}  // namespace matchbench
