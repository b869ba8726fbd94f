# The target `image_formats`, for the shipped matchers that read images.
include_guard(GLOBAL)
find_package(PkgConfig REQUIRED)
pkg_check_modules(image_libraries REQUIRED IMPORTED_TARGET GLOBAL libtiff-4 libopenjp2)
add_library(image_formats INTERFACE)
target_link_libraries(image_formats INTERFACE PkgConfig::image_libraries stb exif)
target_compile_definitions(image_formats INTERFACE MB_IMAGE_TIFF MB_IMAGE_JPEG2000)
