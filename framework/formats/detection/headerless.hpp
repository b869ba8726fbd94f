// Files with no header, whose contents alone say what they are.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/detection/reading.hpp"

namespace matchbench {

/// Without a header that names nothing, such as pandas' `,0`.
Sheet headerless_sheet(const SharedFile& file, std::optional<char> delimiter = {});

/// A list of scores, if the file can be nothing else.
std::optional<Reading> as_plain_list(const SharedFile& file, const ScoresRequest& request,
                                     const Expected& expected);

/// LFW's list of pairs, or one with two lines for each pair.
std::optional<Reading> as_face_list(const Sheet& sheet, const std::string& format);

/// The header that rows of pairs would have, with `-` for a column to pass over; nothing if they are not
/// such rows. Refuses rows that could have two headers.
std::optional<std::vector<std::string>> guess_header(const Sheet& sheet, const ScoresRequest& request,
                                                     const Expected& expected);

}  // namespace matchbench
