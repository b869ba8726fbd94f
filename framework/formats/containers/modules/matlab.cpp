// MATLAB's files, versions 5 to 7.3: matrices, text, cell arrays of labels, and the fields of a struct.
#include <fmt/core.h>
#include <matio.h>

#include <algorithm>
#include <mutex>

#include "dataset/words.hpp"
#include "formats/containers/array_text.hpp"
#include "formats/containers/containers.hpp"

namespace matchbench {
namespace {

using Variable = std::shared_ptr<matvar_t>;

std::size_t size_of(const matvar_t& variable) { return variable.dims[0] * variable.dims[1]; }

/// Its numbers, or the code units of its text.
mb::Matrix stored(const matvar_t& variable) {
  const auto type = variable.data_type;
  const bool is_signed =
      type == MAT_T_INT8 || type == MAT_T_INT16 || type == MAT_T_INT32 || type == MAT_T_INT64;
  const char integer = is_signed ? 'i' : 'u';
  return {.data = static_cast<const char*>(variable.data),
          .rows = variable.dims[0],
          .columns = variable.dims[1],
          .kind = type == MAT_T_DOUBLE || type == MAT_T_SINGLE ? 'f' : integer,
          .width = Mat_SizeOf(type),
          .column_major = true};
}

bool holds_numbers(const matvar_t& variable) {
  return variable.class_type >= MAT_C_DOUBLE && variable.class_type <= MAT_C_UINT64 &&
         variable.isComplex == 0;
}

/// One row of a matrix of characters, without the spaces that pad it.
std::string row_text(const matvar_t& variable, std::size_t row) {
  const mb::Matrix units = stored(variable);
  if (units.width == 1 && units.rows == 1) return {units.data, variable.nbytes};
  std::u16string text = u"\uFEFF";
  for (std::size_t i = 0; i < units.columns; ++i) text += static_cast<char16_t>(units.at(row, i));
  return std::string(trimmed(from_utf16(bytes_of(text)).value_or("")));
}

Array text_array(std::string name, const std::vector<std::string>& texts) {
  const std::size_t width = std::ranges::max(texts, {}, &std::string::size).size() + 1;
  const auto bytes = std::make_shared<std::string>(width * texts.size(), '\0');
  for (std::size_t i = 0; i < texts.size(); ++i) bytes->replace(i * width, texts[i].size(), texts[i]);
  return {std::move(name), {bytes->data(), texts.size(), 1, true, 'S', width}, {}, bytes};
}

class MatlabReader {
 public:
  explicit MatlabReader(const InputPath& path) : path_(path) {}

  /// `owner` holds `variable`. Single values are passed over: they say nothing of pairs or samples.
  void add(const std::string& name, matvar_t& variable, const Variable& owner) {
    if (variable.class_type == MAT_C_STRUCT && variable.rank == 2 && size_of(variable) == 1) {
      for (unsigned i = 0; i < Mat_VarGetNumberOfFields(&variable); ++i) {
        if (matvar_t* field = Mat_VarGetStructFieldByIndex(&variable, i, 0))
          add(name + '.' + Mat_VarGetStructFieldnames(&variable)[i], *field, owner);
      }
      return;
    }
    known.push_back(name);
    if (!is_in_part(name, path_.part)) return;
    if (variable.rank != 2) refuse(name);
    const bool text = variable.class_type == MAT_C_CHAR;
    if (!text && variable.class_type != MAT_C_CELL && !holds_numbers(variable)) refuse(name);
    if ((text ? variable.dims[0] : size_of(variable)) < 2) return;
    if (variable.data == nullptr) refuse(name);
    if (holds_numbers(variable))
      return arrays.push_back({name, as_list_if_vector(stored(variable)), {}, owner});
    if (!text && std::min(variable.dims[0], variable.dims[1]) != 1) refuse(name);
    std::vector<std::string> texts(text ? variable.dims[0] : size_of(variable));
    for (std::size_t i = 0; i < texts.size(); ++i)
      texts[i] =
          text ? row_text(variable, i) : cell_text(name, Mat_VarGetCell(&variable, static_cast<int>(i)));
    arrays.push_back(text_array(name, texts));
  }

  Arrays arrays;
  std::vector<std::string> known;

 private:
  [[noreturn]] void refuse(const std::string& name) const {
    throw InputError(
        fmt::format("the variable {} is not a real matrix or a list of labels", shown(name)), {path_.file},
        "write a table with `writetable`, and turn strings into a cell array with `cellstr`; or name "
        "another variable after a `#`");
  }

  static mb::Matrix as_list_if_vector(mb::Matrix matrix) {
    if (matrix.rows != 1 && matrix.columns != 1) return matrix;
    return {matrix.data, matrix.rows * matrix.columns, 1, true, matrix.kind, matrix.width};
  }

  std::string cell_text(const std::string& name, const matvar_t* cell) const {
    if (cell == nullptr || cell->data == nullptr || cell->rank != 2 || size_of(*cell) == 0) return {};
    if (cell->class_type == MAT_C_CHAR && cell->dims[0] == 1) return row_text(*cell, 0);
    if (!holds_numbers(*cell) || size_of(*cell) != 1) refuse(name);
    return item_text({.values = stored(*cell)}, 0);
  }

  const InputPath& path_;
};

}  // namespace

void matchbench_open_container(const InputPath& path, std::string_view /*bytes*/, Contents& contents) {
  // Version 7.3 is read by HDF5, which takes one thread at a time.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const std::unique_ptr<mat_t, decltype(&Mat_Close)> file(Mat_Open(path.file.c_str(), MAT_ACC_RDONLY),
                                                          Mat_Close);
  if (!file)
    throw InputError("the MATLAB file is damaged", {path.file}, "save it again, and do not compress it");
  std::size_t listed = 0;
  Mat_GetDir(file.get(), &listed);
  MatlabReader reader(path);
  for (std::size_t i = 0; i < listed; ++i) {
    const Variable variable(Mat_VarReadNext(file.get()), Mat_VarFree);
    if (!variable)
      throw InputError("the MATLAB file is damaged or cut short", {path.file}, "copy or save it again");
    // What has no name is MATLAB's own store of objects.
    if (variable->name != nullptr && *variable->name != '\0') reader.add(variable->name, *variable, variable);
  }
  if (reader.arrays.empty()) {
    throw InputError(path.part.empty() ? "the file holds no array" : "there is no array " + shown(path.part),
                     {path.file}, path.part.empty() ? "" : suggestion(path.part, reader.known));
  }
  contents.arrays = std::move(reader.arrays);
  // The fields of a file's only struct go by their own names.
  if (listed > 1 || !path.part.empty()) return;
  for (Array& array : contents.arrays) array.name.erase(0, array.name.find('.') + 1);
}

}  // namespace matchbench
