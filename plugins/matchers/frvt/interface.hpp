// The binary layout of NIST's FRVT 1:1 interface, API 6.0 with structs 3.0 or 3.1. The names are ours; the
// order of the members and of the virtual functions is NIST's and must not change.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

// Not an unnamed namespace, where the compiler could conclude that nothing implements `Interface`.
namespace frvt {

struct Image {
  std::uint16_t width, height;
  std::uint8_t bits_per_pixel;
  std::shared_ptr<std::uint8_t> pixels;
  int description = 0, illuminant = 0, iris_side = 0;  // Each is "unknown" at 0.
};
static_assert(sizeof(Image) == 40);

enum class Role { enrolment = 0, verification = 1 };

struct Status {
  int code;  ///< 0 for success.
  std::string info;
};

struct Eyes {
  bool has_left, has_right;
  std::uint16_t left_x, left_y, right_x, right_y;
};

struct Iris {
  std::uint16_t x, y, pupil_radius, limbus_radius;
};

using Bytes = std::vector<std::uint8_t>;

class Interface {
 public:
  virtual ~Interface() = default;
  virtual Status initialize(const std::string& config_folder) = 0;
  virtual Status face_template(const std::vector<Image>& images, Role role, Bytes& made,
                               std::vector<Eyes>& eyes) = 0;
  virtual Status iris_template(const std::vector<Image>& images, Role role, Bytes& made,
                               std::vector<Iris>& irises) = 0;
  virtual Status template_of_each_face(const Image& image, Role role, std::vector<Bytes>& made,
                                       std::vector<Eyes>& eyes) = 0;
  virtual Status match(const Bytes& verification, const Bytes& enrolment, double& score) = 0;
};

using Factory = std::shared_ptr<Interface>();

inline constexpr auto factory_symbol = "_ZN7FRVT_119Interface17getImplementationEv";
inline constexpr auto api_major_symbol = "_ZN7FRVT_1117API_MAJOR_VERSIONE";
inline constexpr auto api_minor_symbol = "_ZN7FRVT_1117API_MINOR_VERSIONE";
inline constexpr auto structs_major_symbol = "_ZN4FRVT26FRVT_STRUCTS_MAJOR_VERSIONE";
inline constexpr auto structs_minor_symbol = "_ZN4FRVT26FRVT_STRUCTS_MINOR_VERSIONE";

}  // namespace frvt
