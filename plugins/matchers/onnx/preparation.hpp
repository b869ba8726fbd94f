// From an image to a model's input. A model does not say how its pixels were scaled in training, and wrong
// values give plausible figures, so the options must.
#pragma once

#include <string>
#include <vector>

#include "matchbench/image/pixels.hpp"
#include "model.hpp"

namespace onnx {

class Preparation {
 public:
  /// Throws an mb::Refusal for options that are missing, or contradict each other or the model.
  Preparation(const mb::Settings& settings, const InputShape& model);

  /// With no side left open.
  const InputShape& shape() const { return shape_; }
  mb::Colour colour() const { return static_cast<mb::Colour>(shape_.channels); }
  std::vector<float> input_of(const mb::Image& image) const;

  /// An input is (pixel - mean) / deviation, where the channels are in the model's order.
  struct Scaling {
    std::string channels;
    std::vector<double> mean, deviation;
  };

 private:
  InputShape shape_;
  Scaling scaling_;
  bool pad_;
};

}  // namespace onnx
