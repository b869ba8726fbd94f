// A .npy matrix as vectors, for a worker process, where the host opens no files.
#pragma once

#include <boost/interprocess/file_mapping.hpp>
#include <boost/interprocess/mapped_region.hpp>
#include <span>
#include <string>

#include "matchbench/npy.hpp"

namespace embeddings {

class MappedVectors {
 public:
  explicit MappedVectors(std::span<const std::string> paths) {
    using boost::interprocess::read_only;
    if (paths.size() > 1) throw mb::Refusal("two files need `isolation: none`");
    file_ = {boost::interprocess::file_mapping(paths[0].c_str(), read_only), read_only};
    matrix_ = mb::parse_npy({static_cast<const char*>(file_.get_address()), file_.get_size()});
    if (matrix_.flat || matrix_.rows == 0 || matrix_.columns == 0)
      throw mb::Refusal("save a matrix with one row for each sample");
    table_.count = matrix_.rows;
    table_.dimensions = matrix_.columns;
    table_.wide = matrix_.width > (matrix_.kind == 'f' ? sizeof(float) : 1) ? 1 : 0;
  }

  const mb_vectors& table() const { return table_; }

 private:
  static void read(void* context, std::size_t index, double* values) {
    const auto& matrix = *static_cast<const mb::Matrix*>(context);
    matrix.read(index, 0, matrix.columns, values);
  }

  boost::interprocess::mapped_region file_;
  mb::Matrix matrix_;
  mb_vectors table_{.size = sizeof(mb_vectors), .context = &matrix_, .read = read};
};

}  // namespace embeddings
