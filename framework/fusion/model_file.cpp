#include "fusion/model_file.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "store/files.hpp"

namespace matchbench {
namespace {

constexpr int model_format = 1;

}  // namespace

std::string write_fusion_model(const FusionModel& model) {
  const nlohmann::json file{{"format_version", model_format},
                            {"fusion", model.fusion},
                            {"inputs", model.inputs},
                            {"distances", model.distances},
                            {"pairs", model.pairs},
                            {"learned_from", model.learned_from},
                            {"model", model.text}};
  return file.dump(1) + "\n";
}

FusionModel read_fusion_model(const std::string& path) try {
  const auto file = nlohmann::json::parse(read_whole_file(path));
  if (const int format = file.at("format_version"); format > model_format) {
    throw InputError(fmt::format("this model has format version {}, from a later matchbench", format), {path},
                     "upgrade matchbench, or fit the fusion again");
  }
  return {file.at("fusion"), file.at("inputs"),       file.at("distances"),
          file.at("pairs"),  file.at("learned_from"), file.at("model")};
} catch (const nlohmann::json::exception& error) {
  throw InputError(fmt::format("this is not a fitted fusion: {}", error.what()), {path},
                   "name a file from the `models` folder of an earlier run");
}

}  // namespace matchbench
