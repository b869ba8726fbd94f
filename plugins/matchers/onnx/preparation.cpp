#include "preparation.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <map>

namespace onnx {
namespace {

using Scaling = Preparation::Scaling;

/// A list option with `count` items, or one that stands for them all.
std::vector<double> each_of(const mb::Settings& settings, const std::string& name, std::size_t count) {
  std::vector<double> values = settings.numbers(name);
  if (values.size() == 1) values.assign(count, double{values[0]});
  if (values.size() != count) {
    throw mb::Refusal("`" + name + "` takes one number" + (count > 1 ? " or " + std::to_string(count) : ""));
  }
  return values;
}

InputShape settled_shape(const mb::Settings& settings, InputShape model) {
  if (!settings.has("size")) {
    if (model.width > 0 && model.height > 0) return model;
    throw mb::Refusal(
        "the model takes images of any size\n  help: set `size` to the one that it was trained on");
  }
  const auto sides = each_of(settings, "size", 2);
  const auto settle = [&](std::int64_t& side, double given, const char* word) {
    if (given != std::floor(given)) throw mb::Refusal("`size` takes whole numbers");
    if (side > 0 && side != std::lround(given)) {
      throw mb::Refusal("`size` is " + settings.text("size") + ", but the model's input has a " + word +
                        " of " + std::to_string(side) +
                        "\n  help: leave `size` out, and it is taken from the model");
    }
    side = std::lround(given);
  };
  settle(model.width, sides[0], "width");
  settle(model.height, sides[1], "height");
  return model;
}

/// As in InsightFace's arcface_onnx.py, AdaFace's inference.py, OpenCV's FaceRecognizerSF and torchvision's
/// ImageClassification.
Scaling preset_scaling(const std::string& name) {
  const std::vector<double> half(3, 127.5);
  return std::map<std::string, Scaling>{
      {"arcface", {"rgb", half, half}},
      {"adaface", {"bgr", half, half}},
      {"sface", {"rgb", {0, 0, 0}, {1, 1, 1}}},
      {"imagenet", {"rgb", {123.675, 116.28, 103.53}, {58.395, 57.12, 57.375}}}}
      .at(name);
}

/// Some models, such as MXNet's ArcFace, subtract the mean before their first convolution. A file starts with
/// its first nodes. A subtraction that follows `Shape` may be of sizes, not of pixels.
bool subtracts_a_mean(const std::string& model) {
  std::string start(4096, '\0');
  std::ifstream(model).read(start.data(), static_cast<std::streamsize>(start.size()));
  const auto first_node = [&](const std::string& type) {
    return start.find(std::string{'\x22', static_cast<char>(type.size())} + type);
  };
  return first_node("Sub") <
         std::min({first_node("Conv"), first_node("Gemm"), first_node("MatMul"), first_node("Shape")});
}

Scaling chosen_scaling(const mb::Settings& settings, std::size_t channels) {
  if (!settings.has("preset")) {
    if (!settings.has("mean") || !settings.has("std")) {
      throw mb::Refusal(
          "it is not known how this model's pixels are scaled\n  help: set `preset` to arcface, adaface, "
          "sface or imagenet, or give both `mean` and `std`");
    }
    return {settings.has("channels") ? settings.text("channels") : (channels == 1 ? "grey" : "rgb"),
            each_of(settings, "mean", channels), each_of(settings, "std", channels)};
  }
  for (const std::string name : {"mean", "std", "channels"}) {
    if (settings.has(name)) throw mb::Refusal("`preset` sets `" + name + "`, so give only one of the two");
  }
  Scaling scaling = preset_scaling(settings.text("preset"));
  if (scaling.mean[0] != 0 && subtracts_a_mean(settings.text("model"))) {
    throw mb::Refusal("this model scales its pixels itself, and `preset: " + settings.text("preset") +
                      "` would do it again\n  help: in its place give `mean: 0, std: 1`, or `std: 255` for "
                      "pixels from 0 to 1");
  }
  return scaling;
}

/// The two pixels about the centre of pixel `at` of `wanted`, on a side of `stored`, and the second's weight.
struct Between {
  int first, second;
  double weight;

  Between(std::int64_t at, std::int64_t wanted, int stored) {
    const double place =
        std::max((static_cast<double>(at) + 0.5) * stored / static_cast<double>(wanted) - 0.5, 0.0);
    first = static_cast<int>(place);
    second = std::min(first + 1, stored - 1);
    weight = place - first;
  }
};

/// Bilinear and rounded to 8 bits, as OpenCV's `resize` is.
double sampled(const mb::Image& image, Between across, Between down, std::int64_t channel) {
  const auto in_row = [&](std::ptrdiff_t row) {
    const auto at = [&](int x) -> double {
      return image.pixels[(row * image.width + x) * image.channels + channel];
    };
    return std::lerp(at(across.first), at(across.second), across.weight);
  };
  return std::round(std::lerp(in_row(down.first), in_row(down.second), down.weight));
}

}  // namespace

Preparation::Preparation(const mb::Settings& settings, const InputShape& model)
    : shape_(settled_shape(settings, model)),
      scaling_(chosen_scaling(settings, shape_.channels)),
      pad_(settings.text("resize") == "pad") {
  if ((scaling_.channels == "grey") != (shape_.channels == 1)) {
    throw mb::Refusal("the options give the model " + scaling_.channels + " images, but its input has " +
                      (shape_.channels == 1 ? "one channel" : "three channels"));
  }
}

std::vector<float> Preparation::input_of(const mb::Image& image) const {
  const auto [width, height, channels, channels_last] = shape_;
  const double zoom =
      std::min(static_cast<double>(width) / image.width, static_cast<double>(height) / image.height);
  const std::int64_t inner_width = pad_ ? std::lround(zoom * image.width) : width;
  const std::int64_t inner_height = pad_ ? std::lround(zoom * image.height) : height;
  const bool reversed = scaling_.channels == "bgr";
  std::vector<float> input(width * height * channels);
  for (std::int64_t place = 0; place < width * height; ++place) {
    const std::int64_t x = place % width - (width - inner_width) / 2;
    const std::int64_t y = place / width - (height - inner_height) / 2;
    const bool inside = x >= 0 && x < inner_width && y >= 0 && y < inner_height;
    for (std::int64_t channel = 0; channel < channels; ++channel) {
      const double pixel = inside ? sampled(image, {x, inner_width, image.width},
                                            {y, inner_height, image.height}, reversed ? 2 - channel : channel)
                                  : 0;
      input[channels_last ? place * channels + channel : channel * width * height + place] =
          static_cast<float>((pixel - scaling_.mean[channel]) / scaling_.deviation[channel]);
    }
  }
  return input;
}

}  // namespace onnx
