// A stand-in for a vendor's FRVT 1:1 library. It declares the interface for itself, under NIST's names, and
// shares nothing with the adapter.
//
// A template is the role and the mean of the red or grey values in the image's top row. A mean of 0 has no
// face, 1 matches with score -1, and 2 matches with an error code. With FRVT_MOCK_NULL, scores are random.
#include <dlfcn.h>

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <random>
#include <string>
#include <vector>

extern "C" double mock_top_score();

// NOLINTBEGIN(readability-identifier-naming,cppcoreguidelines-avoid-non-const-global-variables)
namespace FRVT {

std::uint16_t FRVT_STRUCTS_MAJOR_VERSION = 3;
std::uint16_t FRVT_STRUCTS_MINOR_VERSION = std::getenv("FRVT_MOCK_NULL") != nullptr ? 0 : 1;

struct Image {
  enum class ImageDescription { FaceUnknown };
  enum class Illuminant { Unspecified };
  enum class IrisLR { Unspecified };

  std::uint16_t width, height;
  std::uint8_t depth;
  std::shared_ptr<std::uint8_t> data;
  ImageDescription description;
  Illuminant illuminant;
  IrisLR irisLR;
};

enum class TemplateRole { Enrollment_11, Verification_11 };
enum class ReturnCode {
  Success = 0,
  ConfigError = 2,
  FaceDetectionError = 8,
  MatchError = 14,
  NotImplemented = 16
};

struct ReturnStatus {
  ReturnCode code = ReturnCode::Success;
  std::string info;
};

struct EyePair {
  bool isLeftAssigned, isRightAssigned;
  std::uint16_t xleft, yleft, xright, yright;
};

struct IrisAnnulus;

}  // namespace FRVT

namespace FRVT_11 {

using FRVT::Image, FRVT::ReturnCode, FRVT::ReturnStatus, FRVT::TemplateRole;
using Template = std::vector<std::uint8_t>;

std::uint16_t API_MAJOR_VERSION = std::getenv("FRVT_MOCK_OLD") != nullptr ? 5 : 6;
std::uint16_t API_MINOR_VERSION = 0;

class Interface {
 public:
  virtual ~Interface() = default;

  virtual ReturnStatus initialize(const std::string& folder) {
    if (std::ifstream(folder + "/slope.txt") >> slope_) return {};
    Dl_info runtime{};
    ::dladdr(reinterpret_cast<void*>(&std::terminate), &runtime);
    return {ReturnCode::ConfigError, std::string("no slope.txt, with ") + runtime.dli_fname};
  }

  virtual ReturnStatus createFaceTemplate(const std::vector<Image>& faces, TemplateRole role, Template& made,
                                          std::vector<FRVT::EyePair>& eyes) {
    const Image& face = faces.at(0);
    if (face.description != Image::ImageDescription::FaceUnknown) std::abort();
    unsigned sum = 0;
    for (unsigned x = 0; x < face.width; ++x) sum += face.data.get()[x * face.depth / 8];
    made = {static_cast<std::uint8_t>(role), static_cast<std::uint8_t>((sum + face.width / 2) / face.width)};
    eyes.push_back({});
    return sum == 0 ? ReturnStatus{ReturnCode::FaceDetectionError, "too dark to see anyone at all"}
                    : ReturnStatus{};
  }

  virtual ReturnStatus createIrisTemplate(const std::vector<Image>& /*irises*/, TemplateRole /*role*/,
                                          Template& /*made*/, std::vector<FRVT::IrisAnnulus>& /*places*/) {
    return {ReturnCode::NotImplemented};
  }

  virtual ReturnStatus createFaceTemplate(const Image& /*image*/, TemplateRole /*role*/,
                                          std::vector<Template>& /*made*/,
                                          std::vector<FRVT::EyePair>& /*eyes*/) {
    return {ReturnCode::NotImplemented};
  }

  virtual ReturnStatus matchTemplates(const Template& verification, const Template& enrolment,
                                      double& score) {
    if (verification.at(0) != 1 || enrolment.at(0) != 0) std::abort();
    score = mock_top_score() - slope_ * std::abs(verification[1] - enrolment[1]);
    if (FRVT::FRVT_STRUCTS_MINOR_VERSION == 0) score = std::random_device()();
    if (verification[1] == 1 || enrolment[1] == 1) score = -1;
    return {verification[1] == 2 || enrolment[1] == 2 ? ReturnCode::MatchError : ReturnCode::Success};
  }

  static std::shared_ptr<Interface> getImplementation();

 private:
  double slope_ = 0;
};

std::shared_ptr<Interface> Interface::getImplementation() { return std::make_shared<Interface>(); }

}  // namespace FRVT_11
// NOLINTEND(readability-identifier-naming,cppcoreguidelines-avoid-non-const-global-variables)
