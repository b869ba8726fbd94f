// The layers that dlib_face_recognition_resnet_model_v1.dat holds the weights of: a ResNet of 29
// convolutions from a 150 x 150 face to 128 numbers. dlib loads a file only into the matching type.
#pragma once

#include <dlib/dnn.h>

namespace face {

inline constexpr int chip_side = 150;

template <int Filters, int Stride, class Below>
using Convolution = dlib::affine<dlib::con<Filters, 3, 3, Stride, Stride, Below>>;

template <int Filters, int Stride, class Below>
using Branch = Convolution<Filters, 1, dlib::relu<Convolution<Filters, Stride, dlib::tag1<Below>>>>;

template <int Filters, class Below>
using Same = dlib::relu<dlib::add_prev1<Branch<Filters, 1, Below>>>;

template <int Filters, class Below>
using Halved = dlib::relu<
    dlib::add_prev2<dlib::avg_pool<2, 2, 2, 2, dlib::skip1<dlib::tag2<Branch<Filters, 2, Below>>>>>>;

using Input = dlib::input_rgb_image_sized<chip_side>;
using Stem = dlib::max_pool<3, 3, 2, 2, dlib::relu<dlib::affine<dlib::con<32, 7, 7, 2, 2, Input>>>>;
using Stage32 = Same<32, Same<32, Same<32, Stem>>>;
using Stage64 = Same<64, Same<64, Same<64, Halved<64, Stage32>>>>;
using Stage128 = Same<128, Same<128, Halved<128, Stage64>>>;
using Stage256 = Halved<256, Same<256, Same<256, Halved<256, Stage128>>>>;
using Network = dlib::loss_metric<dlib::fc_no_bias<128, dlib::avg_pool_everything<Stage256>>>;

}  // namespace face
