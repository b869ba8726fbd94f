#include "model.hpp"

#include <dlfcn.h>

#define ORT_API_MANUAL_INIT
#include <onnxruntime_cxx_api.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "matchbench/plugin.hpp"

namespace onnx {
namespace {

void open_runtime(const std::string& library) {
  constexpr std::uint32_t oldest_api = 16;  // Release 1.16 has every call that is made here.
  void* handle = ::dlopen(library.c_str(), RTLD_NOW);
  void* entry = handle != nullptr ? ::dlsym(handle, "OrtGetApiBase") : nullptr;
  if (entry == nullptr) {
    throw mb::Refusal(std::string("cannot load ONNX Runtime: ") + ::dlerror() +
                      "\n  help: name its libonnxruntime.so with the option `runtime`");
  }
  const OrtApi* api = reinterpret_cast<decltype(&OrtGetApiBase)>(entry)()->GetApi(oldest_api);
  if (api == nullptr) throw mb::Refusal("`" + library + "` is older than ONNX Runtime 1.16");
  Ort::InitApi(api);
}

/// The host shares the processors out among its workers, and says so as it would to OpenMP.
Ort::SessionOptions session_options() {
  const char* threads = std::getenv("OMP_NUM_THREADS");  // NOLINT(concurrency-mt-unsafe)
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(mb::parse_number<int>(threads != nullptr ? threads : "").value_or(1));
  return options;
}

std::string shape_text(const std::vector<std::int64_t>& sides) {
  std::string text;
  for (const auto side : sides)
    text += (text.empty() ? "" : " x ") + (side > 0 ? std::to_string(side) : "any");
  return text;
}

InputShape image_shape(const std::vector<std::int64_t>& sides) {
  const auto holds_channels = [&](std::size_t at) {
    return sides.size() == 4 && (sides[at] == 1 || sides[at] == 3);
  };
  if (holds_channels(1)) return {sides[3], sides[2], sides[1], false};
  if (holds_channels(3)) return {sides[2], sides[1], sides[3], true};
  throw mb::Refusal("the model's input is " + shape_text(sides) +
                    ", which is not a batch of images with 1 or 3 channels");
}

void require_floats(const Ort::TypeInfo& type, const std::string& what) {
  if (type.GetONNXType() != ONNX_TYPE_TENSOR ||
      type.GetTensorTypeAndShapeInfo().GetElementType() != ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT) {
    throw mb::Refusal("the model's " + what +
                      " is not of 32-bit floats; export it so, or use the `python` matcher");
  }
}

std::string chosen_output(const Ort::Session& session, const std::string& wanted) {
  std::string known;
  for (std::size_t i = 0; i < session.GetOutputCount(); ++i) {
    std::string name = session.GetOutputNameAllocated(i, Ort::AllocatorWithDefaultOptions()).get();
    const Ort::TypeInfo type = session.GetOutputTypeInfo(i);
    if (name == wanted || (wanted.empty() && session.GetOutputCount() == 1)) {
      require_floats(type, "output");
      return name;
    }
    known += (known.empty() ? "`" : ", `") + name + "`";
    if (type.GetONNXType() == ONNX_TYPE_TENSOR)
      known += " (" + shape_text(type.GetTensorTypeAndShapeInfo().GetShape()) + ")";
  }
  throw mb::Refusal(
      (wanted.empty() ? "the model has several outputs" : "the model has no output `" + wanted + "`") +
      "\n  help: set `output` to the one that is the embedding: " + known);
}

}  // namespace

struct Model::Session {
  explicit Session(const std::string& path) : session(environment, path.c_str(), session_options()) {}

  Ort::Env environment{ORT_LOGGING_LEVEL_ERROR};
  Ort::Session session;
  std::string input, output;
  std::int64_t batch = 1;  ///< More if the model takes no other number of images.
};

Model::Model(const std::string& runtime, const std::string& path, const std::string& output) try {
  open_runtime(runtime);
  session_ = std::make_unique<Session>(path);
  const Ort::Session& session = session_->session;
  if (session.GetInputCount() != 1) {
    throw mb::Refusal("the model has " + std::to_string(session.GetInputCount()) +
                      " inputs, and only an image can be given; use the `python` matcher");
  }
  const Ort::TypeInfo type = session.GetInputTypeInfo(0);
  require_floats(type, "input");
  auto sides = type.GetTensorTypeAndShapeInfo().GetShape();
  for (auto& side : sides) side = std::max<std::int64_t>(side, 0);
  input_ = image_shape(sides);
  session_->batch = std::max<std::int64_t>(sides[0], 1);
  session_->input = session.GetInputNameAllocated(0, Ort::AllocatorWithDefaultOptions()).get();
  session_->output = chosen_output(session, output);
} catch (const Ort::Exception& error) {
  throw mb::Refusal("cannot load `" + path + "`: " + error.what());
}

Model::~Model() = default;

std::vector<float> Model::run(std::span<const float> image, const InputShape& shape) {
  const std::int64_t batch = session_->batch;
  std::vector<float> images;
  for (std::int64_t i = 0; i < batch; ++i) images.insert(images.end(), image.begin(), image.end());
  const auto sides = shape.channels_last ? std::array{batch, shape.height, shape.width, shape.channels}
                                         : std::array{batch, shape.channels, shape.height, shape.width};
  const Ort::Value input =
      Ort::Value::CreateTensor(Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault),
                               images.data(), images.size(), sides.data(), sides.size());
  const std::array names{session_->input.c_str(), session_->output.c_str()};
  const auto outputs = session_->session.Run(Ort::RunOptions(), names.data(), &input, 1, &names[1], 1);
  const auto* values = outputs[0].GetTensorData<float>();
  return {values, values + outputs[0].GetTensorTypeAndShapeInfo().GetElementCount() / batch};
}

}  // namespace onnx
