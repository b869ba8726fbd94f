// A matcher that is two programs: one writes a template's file, and one prints a score.
#include <stb/stb_image_write.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <optional>
#include <set>
#include <sstream>
#include <system_error>

#include "command_line.hpp"
#include "matchbench/image.hpp"
#include "matchbench/matcher.hpp"

namespace command {
namespace {

namespace fs = std::filesystem;

/// A private folder for one call. In a worker it lies in one that is removed even after a crash.
class TemporaryFolder {
 public:
  TemporaryFolder() {
    const char* workers = std::getenv("MATCHBENCH_TMPDIR");  // NOLINT(concurrency-mt-unsafe)
    path_ = absolute((workers != nullptr ? workers : fs::temp_directory_path()) / "matchbench-XXXXXX");
    if (::mkdtemp(path_.data()) == nullptr)
      throw std::system_error(errno, std::generic_category(), "cannot make `" + path_ + "`");
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  std::string path(const std::string& name) const { return path_ + '/' + name; }
  /// Returns its path.
  std::string write(const std::string& name, std::string_view content) const {
    if (!(std::ofstream(path(name)) << content << std::flush))
      throw std::system_error(errno, std::generic_category(), "cannot write `" + path(name) + "`");
    return path(name);
  }

 private:
  std::string path_;
};

std::string converted(mb_bytes file, const std::string& format) {
  const mb::Image image = mb::decode_image(file, format == "png" ? mb::Colour::as_stored : mb::Colour::grey);
  std::string made;
  if (format == "pgm") {
    made = "P5\n" + std::to_string(image.width) + ' ' + std::to_string(image.height) + "\n255\n";
    return made.append(image.pixels.begin(), image.pixels.end());
  }
  const auto append = [](void* to, void* bytes, int size) {
    static_cast<std::string*>(to)->append(static_cast<const char*>(bytes), size);
  };
  stbi_write_png_to_func(append, &made, image.width, image.height, image.channels, image.pixels.data(), 0);
  return made;
}

/// Anything but the scores is a fault: picking a number out of other text could pick the wrong one.
void read_scores(const std::string& printed, std::span<double> scores) {
  std::istringstream stream(printed);
  const std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const auto score = words.size() == scores.size() ? mb::parse_number<double>(words[i]) : std::nullopt;
    if (!score) {
      throw std::runtime_error(
          "`compare` must print " +
          (scores.size() == 1 ? "one number" : std::to_string(scores.size()) + " numbers") +
          " and nothing else, but printed " + (words.empty() ? "nothing" : "`" + last_words(printed) + "`"));
    }
    scores[i] = *score;
  }
}

class Command {
 public:
  static constexpr auto name = "command";
  static constexpr auto help = R"(Two programs: one writes a template, and one prints a score

The commands run without a shell. Quotes group words; for pipes or variables, write a script.
These placeholders are filled in:

- `{sample}` is a copy of the sample's file. An image's has its usual suffix, such as `.png`.
- `{template}` is the file that `extract` must write.
- `{role}` is `probe` or `reference`, for an extractor that treats them differently.
- `{probe}` and `{reference}` are the files of two templates. `compare` prints their score and
  nothing else.
- `{references}`, in place of `{reference}`, is a file with a template's path on each line.
  `compare` prints a score for each, in order, which saves starting it for every pair.

An exit status other than 0 is a refusal, and is listed with what the program printed. A crash, a
status from 126 to 159, or output that is not the scores is a fault. The files lie in a private
folder under `TMPDIR`, which is removed even if the run is killed.

The cache notices a change in the two programs and in any file that a command names, other than a
`*.log`. It cannot see what they load by themselves, such as a shared library. Put such files in
one folder and name it with `config`.)";
  static constexpr std::array options{
      mb::text_option(
          "extract",
          "reads the file {sample} and writes {template}; without it, a sample is its own template",
          mb::unset),
      mb::text_option("compare",
                      "prints the score of {probe} and {reference}, or one for each line of {references}"),
      mb::text_option("suffix", "what the extractor adds to the name {template}, such as .xyt", mb::unset),
      mb::choice_option("convert", "the format that images are turned into first", "png|grey_png|pgm",
                        mb::unset),
      mb::flag_option("distance", "whether lower scores mean more alike"),
      mb::path_option("config", "a file or folder that the programs read; {config} stands for its path",
                      mb::unset),
      mb::folder_option("folder", "where the programs run; by default beside the experiment")};

  explicit Command(const mb::Settings& settings)
      : compare_("compare", settings.text("compare"), settings.text("folder")),
        suffix_(settings.text_or("suffix", "")),
        convert_(settings.text_or("convert", "")),
        config_(settings.text_or("config", "")),
        distance_(settings.flag("distance")),
        files_(compare_.files()) {
    compare_.require("{probe}");
    if (compare_.has("{reference}") == compare_.has("{references}"))
      throw mb::Refusal("`compare` needs one of the placeholders {reference} and {references}");
    if (settings.has("extract")) {
      extract_.emplace("extract", settings.text("extract"), settings.text("folder"));
      extract_->require("{sample}");
      extract_->require("{template}");
      std::ranges::copy(extract_->files(), std::back_inserter(files_));
    }
    if (config_.empty() && (compare_.has("{config}") || (extract_ && extract_->has("{config}"))))
      throw mb::Refusal("the placeholder {config} needs the option `config`");
    if (suffix_.find('/') != std::string::npos) throw mb::Refusal("`suffix` cannot hold a slash");
    for (const auto& file : files_) file_names_.push_back(file.c_str());
  }

  void traits(mb_matcher_traits& traits) const {
    if (distance_) traits.flags |= MB_MATCHER_DISTANCE;
    if (!extract_ || !extract_->has("{role}")) traits.flags |= MB_MATCHER_ONE_TEMPLATE;
    traits.files = file_names_.data();
    traits.file_count = file_names_.size();
  }

  std::string extract(const mb::Sample& sample) const {
    std::string content =
        convert_.empty() ? std::string(mb::as_text(sample.content)) : converted(sample.content, convert_);
    if (!extract_) return content;
    const TemporaryFolder folder;
    extract_->run(
        {{"{sample}", folder.write(std::string("sample").append(mb::image_suffix(content)), content)},
         {"{template}", folder.path("template")},
         {"{role}", sample.role == MB_ROLE_PROBE ? "probe" : "reference"},
         {"{config}", config_}});
    std::ifstream made(folder.path("template" + suffix_));
    if (!made) throw mb::Refusal("`extract` did not write {template}" + suffix_ + suffixes_written(folder));
    return {std::istreambuf_iterator<char>(made), {}};
  }

  void compare(mb::Templates probes, mb::Templates references, std::span<double> scores) const {
    const TemporaryFolder folder;
    std::vector<std::string> paths;
    std::string list;
    for (const mb::Template reference : references) {
      paths.push_back(write_template(folder, "reference" + std::to_string(paths.size()), reference));
      list += paths.back() + '\n';
    }
    const bool listed = compare_.has("{references}");
    if (listed) paths = {folder.write("references.lis", list)};
    const std::size_t step = listed ? references.size() : 1;
    for (const mb::Template probe : probes) {
      const std::string probe_path = write_template(folder, "probe", probe);
      for (const std::string& path : paths) {
        read_scores(compare_.run({{"{probe}", probe_path},
                                  {"{reference}", path},
                                  {"{references}", path},
                                  {"{config}", config_}}),
                    scores.first(step));
        scores = scores.subspan(step);
      }
    }
  }

  /// Neighbouring pairs with one probe share a list.
  void compare_pairs(mb::Templates probes, mb::Templates references, std::span<double> scores) const {
    for (std::size_t first = 0, end = 0; first < probes.size(); first = end) {
      while (end < probes.size() && probes[end].data == probes[first].data) ++end;
      compare(probes.subspan(first, 1), references.subspan(first, end - first),
              scores.subspan(first, end - first));
    }
  }

 private:
  static std::string suffixes_written(const TemporaryFolder& folder) {
    std::set<std::string> suffixes;
    for (const auto& entry : fs::directory_iterator(folder.path(""))) {
      if (entry.path().stem() == "template") suffixes.insert(entry.path().extension());
    }
    std::string remedy;
    for (const auto& suffix : suffixes)
      remedy += (remedy.empty() ? "\n  help: set `suffix` to one that it wrote: " : ", ") + suffix;
    return remedy;
  }

  std::string write_template(const TemporaryFolder& folder, std::string stem, mb::Template made) const {
    const bool is_sample = !extract_ && suffix_.empty();
    return folder.write(stem.append(is_sample ? mb::image_suffix(mb::as_text(made)) : suffix_),
                        mb::as_text(made));
  }

  std::optional<CommandLine> extract_;
  CommandLine compare_;
  std::string suffix_, convert_, config_;
  bool distance_;
  std::vector<std::string> files_;
  std::vector<const char*> file_names_;
};

}  // namespace
}  // namespace command

MATCHBENCH_PLUGINS(command::Command)
