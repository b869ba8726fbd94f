#include <cmath>
#include <numeric>
#include <opencv2/dnn.hpp>

#include "matchbench/image.hpp"
#include "matchbench/matcher.hpp"

namespace {

/// A list option with `count` items, or one that stands for them all.
std::vector<double> each_of(const mb::Settings& settings, const std::string& name, std::size_t count) {
  std::vector<double> values = settings.numbers(name);
  if (values.size() == 1) values.assign(count, double{values[0]});
  if (values.size() != count) {
    throw mb::Refusal("`" + name + "` takes one number" + (count > 1 ? " or " + std::to_string(count) : ""));
  }
  return values;
}

class Onnx {
 public:
  static constexpr auto name = "onnx";
  static constexpr auto help = "The cosine of an ONNX model's embeddings of aligned crops";
  static constexpr std::uint32_t flags = MB_MATCHER_ONE_TEMPLATE;
  static constexpr std::array options{
      mb::path_option("model", "the .onnx file; its input is 1 x channels x height x width"),
      mb::numbers_option("size", "the input's side, or its width and height; crops are resized to it", "112",
                         1, 4096),
      mb::choice_option("channels", "the input's channels, in order", "rgb|bgr|grey", "rgb"),
      mb::numbers_option("mean", "an input is (pixel - mean) / std; one number, or one a channel", "127.5"),
      mb::numbers_option("std", "see mean; pixels run from 0 to 255", "127.5", 1e-9)};

  explicit Onnx(const mb::Settings& settings)
      : colour_(settings.text("channels") == "grey" ? mb::Colour::grey : mb::Colour::rgb),
        reversed_(settings.text("channels") == "bgr"),
        mean_(each_of(settings, "mean", static_cast<std::size_t>(colour_))),
        deviation_(each_of(settings, "std", mean_.size())) {
    const auto sides = each_of(settings, "size", 2);
    size_ = {static_cast<int>(sides[0]), static_cast<int>(sides[1])};
    if (size_.width != sides[0] || size_.height != sides[1]) throw mb::Refusal("`size` takes whole numbers");
    cv::setNumThreads(0);  // There is a worker for each core already.
    try {
      network_ = cv::dnn::readNetFromONNX(settings.text("model"));
      embed(cv::Mat::zeros(size_, CV_8UC(static_cast<int>(colour_))));
    } catch (const cv::Exception& error) {
      throw mb::Refusal("cannot run `" + settings.text("model") +
                        "` with this `size` and `channels`: " + error.err);
    }
  }

  std::vector<float> extract(const mb::Sample& sample) {
    mb::Image image = mb::decode_image(sample.content, colour_);
    const cv::Mat output = embed({image.height, image.width, CV_8UC(image.channels), image.pixels.data()});
    const double length = cv::norm(output);
    if (!std::isfinite(length) || length == 0) throw mb::Refusal("its embedding is zero or not finite");
    std::vector<float> embedding(output.begin<float>(), output.end<float>());
    for (float& value : embedding) value = static_cast<float>(value / length);
    return embedding;
  }

  static double compare(mb::Template probe, mb::Template reference) {
    const auto a = mb::as<float>(probe);
    return std::transform_reduce(a.begin(), a.end(), mb::as<float>(reference).begin(), 0.0, std::plus{},
                                 std::multiplies<double>{});  // NOLINT(modernize-use-transparent-functors)
  }

 private:
  cv::Mat embed(const cv::Mat& crop) {
    cv::Mat input = cv::dnn::blobFromImage(crop, 1, size_, {}, reversed_);
    for (std::size_t channel = 0; channel < mean_.size(); ++channel) {
      for (float& value : std::span(input.ptr<float>(0, static_cast<int>(channel)), size_.area())) {
        value = static_cast<float>((value - mean_[channel]) / deviation_[channel]);
      }
    }
    network_.setInput(input);
    return network_.forward();
  }

  mb::Colour colour_;
  bool reversed_;
  std::vector<double> mean_, deviation_;
  cv::Size size_;
  cv::dnn::Net network_;
};

}  // namespace

MATCHBENCH_PLUGINS(Onnx)
