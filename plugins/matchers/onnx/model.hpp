// An ONNX model of one image, on ONNX Runtime.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace onnx {

/// A model's input, with 0 for a side that it leaves open.
struct InputShape {
  std::int64_t width = 0, height = 0, channels = 0;
  bool channels_last = false;
};

/// What cannot be loaded or run is thrown as an mb::Refusal by the constructor, and as a fault by `run`.
class Model {
 public:
  /// `runtime` is the library to open. `output` may be empty if the model has only one.
  Model(const std::string& runtime, const std::string& path, const std::string& output);
  ~Model();

  const InputShape& input() const { return input_; }
  std::vector<float> run(std::span<const float> image, const InputShape& shape);

 private:
  struct Session;
  std::unique_ptr<Session> session_;
  InputShape input_;
};

}  // namespace onnx
