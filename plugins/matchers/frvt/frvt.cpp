#include <dlfcn.h>

#include "interface.hpp"
#include "matchbench/image.hpp"
#include "matchbench/matcher.hpp"

namespace {

std::string explained(const frvt::Status& status) {
  const std::string meaning =
      status.code == 3 ? " (input refused)" : (status.code == 8 ? " (no face found)" : "");
  return "FRVT return code " + std::to_string(status.code) + meaning + (status.info.empty() ? "" : ": ") +
         status.info;
}

/// A vendor's library, which is never unloaded. Its symbols are global, as in NIST's own programs.
class Library {
 public:
  explicit Library(std::string path)
      : path_(std::move(path)), handle_(::dlopen(path_.c_str(), RTLD_NOW | RTLD_GLOBAL)) {
    if (handle_ == nullptr) throw mb::Refusal("`" + path_ + "` cannot be loaded: " + ::dlerror());
  }

  /// Another version has other virtual functions, so a call would land in the wrong one.
  std::shared_ptr<frvt::Interface> implementation() const {
    const std::string found = "API " + version(frvt::api_major_symbol, frvt::api_minor_symbol) +
                              " with structs " +
                              version(frvt::structs_major_symbol, frvt::structs_minor_symbol);
    if (found != "API 6.0 with structs 3.0" && found != "API 6.0 with structs 3.1") {
      throw mb::Refusal("`" + path_ + "` has FRVT " + found +
                        "; only API 6.0 with structs 3.0 or 3.1 is supported");
    }
    return reinterpret_cast<frvt::Factory*>(symbol(frvt::factory_symbol))();
  }

 private:
  void* symbol(const char* name) const {
    if (void* address = ::dlsym(handle_, name)) return address;
    throw mb::Refusal("`" + path_ + "` is not an FRVT 1:1 library: it lacks the symbol " + name);
  }

  std::string version(const char* major, const char* minor) const {
    const auto number = [&](const char* name) {
      return std::to_string(*static_cast<std::uint16_t*>(symbol(name)));
    };
    const std::string first = number(major);
    return first + '.' + number(minor);
  }

  std::string path_;
  void* handle_;
};

class Frvt {
 public:
  static constexpr auto name = "frvt";
  static constexpr auto help = R"(An unmodified face library for NIST's FRVT 1:1 interface, API 6.0

The library must have structs 3.0 or 3.1 and be built for libstdc++'s C++11 ABI. Other versions
are refused. If a libstdc++ lies beside it, the newer of that and the system's is used.

A probe gets a verification template and a reference an enrolment template. Each image is passed
alone, described as "unknown face", at 8 bits if it is grey and 24 otherwise. A non-zero return
code or a score of -1 is a refusal. The adapter follows NIST's public headers. It is tested with a
mock library, not with a vendor's.)";
  static constexpr std::array options{
      mb::path_option("library", "the vendor's libfrvt_11_*.so, with its dependencies beside it"),
      mb::path_option("config", "the vendor's configuration folder", mb::unset)};

  explicit Frvt(const mb::Settings& settings) : vendor_(Library(settings.text("library")).implementation()) {
    if (!vendor_) throw std::runtime_error("getImplementation returned null");
    const frvt::Status status = vendor_->initialize(settings.has("config") ? settings.text("config") : "");
    if (status.code != 0) throw std::runtime_error("initialize gave " + explained(status));
  }

  frvt::Bytes extract(const mb::Sample& sample) {
    const auto image = std::make_shared<mb::Image>(mb::decode_image(sample.content));
    if (image->width > UINT16_MAX || image->height > UINT16_MAX) {
      throw mb::Refusal("FRVT takes no image with a side over 65,535 pixels");
    }
    const frvt::Image face{static_cast<std::uint16_t>(image->width),
                           static_cast<std::uint16_t>(image->height),
                           static_cast<std::uint8_t>(8 * image->channels),
                           {image, image->pixels.data()}};
    const auto role = sample.role == MB_ROLE_PROBE ? frvt::Role::verification : frvt::Role::enrolment;
    frvt::Bytes made;
    std::vector<frvt::Eyes> eyes;
    const frvt::Status status = vendor_->face_template({face}, role, made, eyes);
    if (status.code != 0) throw mb::Refusal(explained(status));
    return made;
  }

  double compare(mb::Template probe, mb::Template reference) {
    const auto fill = [](frvt::Bytes& copy, std::span<const std::uint8_t> bytes) {
      copy.assign(bytes.begin(), bytes.end());
    };
    fill(probe_, mb::as<std::uint8_t>(probe));
    fill(reference_, mb::as<std::uint8_t>(reference));
    double score = mb::nan;
    const frvt::Status status = vendor_->match(probe_, reference_, score);
    if (status.code != 0) throw mb::Refusal(explained(status));
    if (score == -1) throw mb::Refusal("FRVT score -1, which marks a failed template");
    return score;
  }

 private:
  std::shared_ptr<frvt::Interface> vendor_;
  frvt::Bytes probe_, reference_;
};

}  // namespace

MATCHBENCH_PLUGINS(Frvt)
