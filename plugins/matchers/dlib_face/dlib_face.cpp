#include <dlib/image_processing.h>
#include <dlib/image_processing/frontal_face_detector.h>

#include <cstring>

#include "matchbench/image.hpp"
#include "matchbench/matcher.hpp"
#include "network.hpp"

namespace {

using Picture = dlib::matrix<dlib::rgb_pixel>;

Picture picture_of(const mb::Sample& sample) {
  const mb::Image image = mb::decode_image(sample.content, mb::Colour::rgb);
  Picture picture(image.height, image.width);
  std::memcpy(dlib::image_data(picture), image.pixels.data(), image.pixels.size());
  return picture;
}

class DlibFace {
 public:
  static constexpr auto name = "dlib_face";
  static constexpr auto help = R"(dlib's face recogniser: detects, aligns and embeds; scores are distances

It finds the largest face with a HOG detector and aligns it on five landmarks. It is one of the
optional plugins.)";
  static constexpr auto measure = "euclidean";
  static constexpr std::array options{mb::path_option(
      "models",
      "a folder with shape_predictor_5_face_landmarks.dat and dlib_face_recognition_resnet_model_v1.dat")};

  explicit DlibFace(const mb::Settings& settings) {
    load(settings.text("models") + "/shape_predictor_5_face_landmarks.dat", landmarks_);
    load(settings.text("models") + "/dlib_face_recognition_resnet_model_v1.dat", network_);
  }

  std::vector<float> extract(const mb::Sample& sample) {
    constexpr double margin = 0.25;  // As the network was trained.
    Picture picture = picture_of(sample);
    const dlib::rectangle found = largest_face(picture);
    Picture chip;
    dlib::extract_image_chip(
        picture, dlib::get_face_chip_details(landmarks_(picture, found), face::chip_side, margin), chip);
    const dlib::matrix<float, 0, 1> embedding = network_(chip);
    return {embedding.begin(), embedding.end()};
  }

 private:
  template <class Model>
  static void load(const std::string& path, Model& model) {
    try {
      dlib::deserialize(path) >> model;
    } catch (const dlib::serialization_error& error) {
      throw mb::Refusal("cannot load `" + path + "`: " + error.what());
    }
  }

  /// The detector misses faces that are under 80 pixels or fill the frame, so a small picture without one
  /// is enlarged, given a border and tried again.
  dlib::rectangle largest_face(Picture& picture) {
    constexpr std::int64_t small = 1000000;
    auto faces = detector_(picture);
    if (faces.empty() && picture.size() < small) {
      Picture doubled(2 * picture.nr(), 2 * picture.nc());
      dlib::resize_image(picture, doubled);
      picture.set_size(3 * picture.nr(), 3 * picture.nc());
      dlib::assign_all_pixels(picture, 0);
      dlib::set_subm(picture, doubled.nr() / 4, doubled.nc() / 4, doubled.nr(), doubled.nc()) = doubled;
      faces = detector_(picture);
    }
    if (faces.empty()) throw mb::Refusal("no face found");
    return *std::ranges::max_element(faces, {}, &dlib::rectangle::area);
  }

  dlib::frontal_face_detector detector_ = dlib::get_frontal_face_detector();
  dlib::shape_predictor landmarks_;
  face::Network network_;
};

}  // namespace

MATCHBENCH_PLUGINS(DlibFace)
