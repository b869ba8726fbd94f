#include <filesystem>
#include <fstream>
#include <set>
#include <string>
#include <vector>

#include "matchbench/image.hpp"
#include "matchbench/matcher.hpp"
#include "model.hpp"
#include "preparation.hpp"

namespace onnx {
namespace {

/// The files beside a model in which it keeps weights. Each is named in a record with the key `location`.
std::set<std::string> weight_files(const std::filesystem::path& model) {
  std::string bytes(file_size(model), '\0');
  std::ifstream(model).read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  const std::string mark = "\x0A\x08location\x12";
  std::set<std::string> files;
  for (auto at = bytes.find(mark); at != std::string::npos; at = bytes.find(mark, at + 1)) {
    const std::string record = bytes.substr(at + mark.size(), 128) + '\0';  // Its length, and then the name.
    const auto path = model.parent_path() / record.substr(1, static_cast<unsigned char>(record[0]));
    if (std::error_code absent; is_regular_file(path, absent)) files.insert(path);
  }
  return files;
}

class Onnx {
 public:
  static constexpr auto name = "onnx";
  static constexpr auto help = R"(The cosine of an ONNX model's embeddings of aligned crops

A model does not say how its pixels were scaled in training, and wrong values give figures that
look plausible. So you must state either `mean` and `std`, or one of these presets:

- `arcface` is rgb with mean 127.5 and std 127.5, as in InsightFace's `arcface_onnx.py` for models
  from PyTorch. A model that scales its pixels itself, as those from MXNet do, is refused
  with a preset and needs `mean: 0, std: 1`.
- `adaface` is bgr with mean 127.5 and std 127.5, as in AdaFace's `inference.py`.
- `sface` is rgb with mean 0 and std 1, as in OpenCV's `FaceRecognizerSF`.
- `imagenet` is rgb with mean 123.675, 116.28, 103.53 and std 58.395, 57.12, 57.375, as in
  torchvision.

The input's size and layout are the model's, and a `size` that differs is refused. Resizing is
bilinear. The model takes 32-bit floats and runs on the processor, in ONNX Runtime 1.16 or later.
No face is detected or aligned. For that, or for a GPU, call the model from a Python class.)";
  static constexpr auto measure = "cosine";
  static constexpr std::array options{
      mb::path_option("model", "the .onnx file, whose one input is a batch of images"),
      mb::choice_option("preset", "sets `channels`, `mean` and `std` as that family of models expects",
                        "arcface|adaface|sface|imagenet", mb::unset),
      mb::numbers_option("mean", "an input is (pixel - mean) / std; one number, or one a channel", mb::unset),
      mb::numbers_option("std", "the divisor that goes with `mean`; pixels run from 0 to 255", mb::unset,
                         1e-9),
      mb::choice_option("channels",
                        "the order of the colours, if no preset sets it; rgb unless the model takes grey",
                        "rgb|bgr|grey", mb::unset),
      mb::text_option("output", "the name of the embedding, if the model has several outputs", mb::unset),
      mb::numbers_option("size", "the input's side, or its width and height, if the model leaves them open",
                         mb::unset, 1, 4096),
      mb::choice_option("resize", "how a crop of another shape is fitted; `pad` adds black borders",
                        "stretch|pad", "stretch"),
      mb::path_option("runtime", "ONNX Runtime's libonnxruntime.so, in place of the build's", mb::unset)};

  explicit Onnx(const mb::Settings& settings)
      : model_(settings.text_or("runtime", ONNXRUNTIME_SONAME), settings.text("model"),
               settings.text_or("output", "")),
        preparation_(settings, model_.input()),
        weights_(weight_files(settings.text("model"))) {
    for (const auto& file : weights_) files_.push_back(file.c_str());
    if (trial_embedding().size() < 2)
      throw mb::Refusal("the model's output is a single number, not an embedding");
  }

  void traits(mb_matcher_traits& traits) const {
    traits.files = files_.data();
    traits.file_count = files_.size();
  }

  std::vector<float> extract(const mb::Sample& sample) {
    return embed(mb::decode_image(sample.content, preparation_.colour()));
  }

 private:
  std::vector<float> embed(const mb::Image& image) {
    return model_.run(preparation_.input_of(image), preparation_.shape());
  }

  std::vector<float> trial_embedding() try {
    return embed({1, 1, static_cast<int>(preparation_.colour()), {0, 0, 0}});
  } catch (const std::exception& error) {
    throw mb::Refusal(std::string("the model does not run on an image of this size: ") + error.what());
  }

  Model model_;
  Preparation preparation_;
  std::set<std::string> weights_;
  std::vector<const char*> files_;
};

}  // namespace
}  // namespace onnx

MATCHBENCH_PLUGINS(onnx::Onnx)
