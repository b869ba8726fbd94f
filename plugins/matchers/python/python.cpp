// A matcher that is a Python class, run by the user's own interpreter in a child process.
#include <string>
#include <string_view>
#include <vector>

#include "interpreter.hpp"
#include "matchbench/matcher.hpp"

namespace python {
namespace {

class Python {
 public:
  static constexpr auto name = "python";
  static constexpr auto help =
      R"(A Python class with `extract` and, unless its templates are embeddings, `compare`

The class may have these members:

- `extract(self, content)` takes the bytes of a sample's file. It returns a template, or `None` to
  refuse the sample.
- `extract_batch(self, contents)`, in place of `extract`, does so for each item of a list. If a
  batch fails, its samples are tried one by one, and if they then succeed, later batches are half
  as large.
- `compare(self, probe, reference)` returns a score, or `None` if it has none. A template may then
  be bytes, an array, or anything that can be pickled. Without `compare`, the score is the cosine
  of two templates.
- `distance = True` says that lower scores mean more alike. Without `compare`, the score is then
  the Euclidean distance.
- `__init__(self, path)` takes the path that the option `config` names. Otherwise it takes
  nothing.

Each worker process makes one instance, in Python 3.8 or later, which needs nothing of matchbench
installed. An exception costs the sample or pair on which it was raised, and the run shows its
traceback. What the class prints is dropped, unless the system has `isolation: none`.

The cache notices a change in the file, in the modules that it imports and in the files that
Python reads while the instance is made. It also notices a model whose whole name stands in the
source, such as `model.onnx`. Name any other file that decides the scores with `config`.)";
  static constexpr std::uint32_t flags = MB_MATCHER_ONE_TEMPLATE;
  static constexpr std::array options{
      mb::path_option("file", "the .py file that defines the class", mb::unset),
      mb::text_option("class", "the class's name, if the file has several classes that extract", mb::unset),
      mb::path_option("config", "a file or folder, such as a model, whose path the constructor is given",
                      mb::unset),
      mb::text_option("interpreter", "the python of the environment to run it in", "python3"),
      mb::integer_option("batch", "the most samples that `extract_batch` is given", "32", 1, 4096),
      mb::folder_option("folder", "where Python runs; by default beside the experiment"),
      mb::text_option("socket", "set by the Python package, for an object in the caller's own process",
                      mb::unset)};

  explicit Python(const mb::Settings& settings)
      : interpreter_(settings.has("socket")
                         ? Interpreter(settings.text("socket"))
                         : Interpreter(settings.text("interpreter"), settings.text("folder"))),
        facts_(interpreter_.ask({"start", settings.text_or("file", ""), settings.text_or("class", ""),
                                 settings.text_or("config", "")})) {
    for (const auto& file : std::span(facts_).subspan(first_file)) files_.push_back(file.c_str());
    if (!facts_[batches].empty()) batch_ = settings.integer("batch");
  }

  void traits(mb_matcher_traits& traits) const {
    if (!facts_[distance].empty()) traits.flags |= MB_MATCHER_DISTANCE;
    if (facts_[compares].empty()) traits.measure = facts_[distance].empty() ? "cosine" : "euclidean";
    traits.batch = batch_;
    traits.files = files_.data();
    traits.file_count = files_.size();
  }

  void extract(const mb::Sample& sample, mb::Output<std::byte> out) {
    const auto answer = interpreter_.ask({"extract", mb::as_text(sample.content)});
    if (!answer.at(0).empty()) throw mb::Refusal(answer[0]);
    out.write(answer.at(1));
  }

  void extract_many(std::span<mb::Extraction> items) {
    std::vector<std::string_view> request{"extract"};
    for (const auto& item : items) request.push_back(mb::as_text(item.sample->content));
    const auto answer = interpreter_.ask(request);
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (!answer.at(2 * i).empty()) mb::refuse(items[i], answer[2 * i]);
      mb::Output<std::byte>(items[i].out).write(answer.at(2 * i + 1));
    }
  }

  void compare(mb::Templates probes, mb::Templates references, std::span<double> scores) {
    score("block", probes, references, scores);
  }

  void compare_pairs(mb::Templates probes, mb::Templates references, std::span<double> scores) {
    score("pairs", probes, references, scores);
  }

 private:
  /// Places in the answer to "start".
  enum Fact : std::size_t { distance, compares, batches, first_file };

  void score(std::string_view how, mb::Templates probes, mb::Templates references, std::span<double> scores) {
    const std::string count = std::to_string(probes.size());
    std::vector<std::string_view> request{how, count};
    for (const auto side : {probes, references}) {
      for (const mb::Template made : side) request.push_back(mb::as_text(made));
    }
    interpreter_.ask(request).at(0).copy(reinterpret_cast<char*>(scores.data()), scores.size_bytes());
  }

  Interpreter interpreter_;
  std::vector<std::string> facts_;
  std::vector<const char*> files_;
  std::uint64_t batch_ = 0;
};

}  // namespace
}  // namespace python

MATCHBENCH_PLUGINS(python::Python)
