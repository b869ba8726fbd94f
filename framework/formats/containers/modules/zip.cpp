#include "formats/containers/modules/zip.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/memory.hpp"
#include "dataset/words.hpp"

namespace matchbench {
namespace {

Arrays npz_arrays(const ZipArchive& archive, const InputPath& path) {
  Arrays arrays;
  std::vector<std::string> known;
  for (const auto& file : archive.names()) {
    const std::string& name = known.emplace_back(file.substr(0, file.rfind('.')));
    if (archive.has(path.part + ".npy") ? name != path.part : !is_in_part(name, path.part)) continue;
    const auto bytes = std::make_shared<const Mapping>(archive.read(file));
    const mb::Matrix values = npy_array(bytes->bytes(), path.file + '#' + name);
    // A single value, such as a threshold or a model's name, says nothing of pairs or samples.
    if (values.rows * values.columns > 1 || name == path.part) arrays.push_back({name, values, {}, bytes});
  }
  if (arrays.empty() && !path.part.empty())
    throw InputError("there is no array " + shown(path.part), {path.file}, suggestion(path.part, known));
  return arrays;
}

const std::string& zipped_file(const ZipArchive& archive, const InputPath& path) {
  const auto& names = archive.names();
  if (std::ranges::any_of(names, [](const auto& name) { return name.ends_with("/data.pkl"); })) {
    throw InputError(
        "the file was saved by PyTorch, as a pickle", {path.file},
        "load it with `torch.load`, and pass the tensors to `matchbench.evaluate` or `numpy.savez`");
  }
  if (archive.has("mimetype") || archive.has("xl/workbook.bin"))
    throw InputError("the file is an OpenDocument or binary workbook", {path.file},
                     "save it as .xlsx or as CSV UTF-8");
  if (path.part.empty() && names.size() == 1) return names[0];
  if (archive.has(path.part)) return *std::ranges::find(names, path.part);
  if (!path.part.empty())
    throw InputError("the zip archive holds no " + shown(path.part), {path.file},
                     suggestion(path.part, names));
  throw InputError(
      fmt::format("the file is a zip archive of {} files", names.size()), {path.file},
      names.empty() ? "" : fmt::format("name one after a `#`, as in `{}#{}`", path.file, names[0]));
}

}  // namespace

ZipArchive::ZipArchive(std::string_view bytes, std::string path) : path_(std::move(path)) {
  zip_error_t error;
  zip_error_init(&error);
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, &error);
  if (source != nullptr) archive_.reset(zip_open_from_source(source, ZIP_RDONLY, &error));
  if (!archive_) {
    zip_source_free(source);
    refuse(&error);
  }
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive_.get(), 0); ++i) {
    const char* stored = zip_get_name(archive_.get(), i, 0);
    const std::string_view name = stored != nullptr ? stored : "/";
    if (!name.ends_with('/') && !name.starts_with("__MACOSX/")) names_.emplace_back(name);
  }
}

bool ZipArchive::has(std::string_view name) const { return std::ranges::find(names_, name) != names_.end(); }

Mapping ZipArchive::read(const std::string& name) const {
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen(archive_.get(), name.c_str(), 0),
                                                                zip_fclose);
  if (!file) refuse(zip_get_error(archive_.get()));
  // So that a refusal knows the whole need.
  if (zip_stat_t status; zip_stat(archive_.get(), name.c_str(), 0, &status) == 0) draw_memory(status.size);
  constexpr std::size_t step = std::size_t{1} << 20U;
  for (Mapping content;;) {
    const zip_int64_t count = zip_fread(file.get(), content.reserve(step), step);
    if (count < 0) refuse(zip_file_get_error(file.get()));
    if (count > 0) {
      content.extend(count);
      continue;
    }
    // The codecs may scribble past what they give.
    std::fill_n(content.reserve(0), Mapping::padding, '\0');
    return content;
  }
}

void ZipArchive::refuse(zip_error_t* error) const {
  throw InputError(fmt::format("the zip archive cannot be read: {}", zip_error_strerror(error)), {path_},
                   "copy or save it again");
}

void matchbench_open_container(const InputPath& path, std::string_view bytes, Contents& contents) {
  const ZipArchive archive(bytes, path.file);
  if (archive.has("xl/workbook.xml")) {
    contents.bytes = sheet_text(archive, path);
  } else if (std::ranges::all_of(archive.names(), [](const auto& name) { return name.ends_with(".npy"); })) {
    contents.arrays = npz_arrays(archive, path);
  } else {
    contents.bytes = archive.read(zipped_file(archive, path));
  }
}

}  // namespace matchbench
