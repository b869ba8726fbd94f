// Zip archives, which is what .npz and .xlsx files are.
#pragma once

#include <zip.h>

#include <memory>
#include <string>
#include <vector>

#include "formats/containers/containers.hpp"

namespace matchbench {

class ZipArchive {
 public:
  /// `bytes` must stay while this does.
  ZipArchive(std::string_view bytes, std::string path);

  /// Of its files, without folders and the notes that macOS adds.
  const std::vector<std::string>& names() const { return names_; }
  bool has(std::string_view name) const;
  Mapping read(const std::string& name) const;

 private:
  [[noreturn]] void refuse(zip_error_t* error) const;

  std::string path_;
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive_{nullptr, zip_discard};
  std::vector<std::string> names_;
};

/// The sheet `path.part`, or the only one that holds anything, as CSV with a line for each of its rows.
Mapping sheet_text(const ZipArchive& workbook, const InputPath& path);

}  // namespace matchbench
