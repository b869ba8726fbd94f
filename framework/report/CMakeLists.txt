find_package(nlohmann_json 3.10 REQUIRED)
# Static, so that runs without thumbnails load nothing more.
find_library(STB_STATIC_LIBRARY libstb.a REQUIRED)
find_library(EXIF_STATIC_LIBRARY libexif.a REQUIRED)
matchbench_layer(report nlohmann_json::nlohmann_json TBB::tbb ${STB_STATIC_LIBRARY} ${EXIF_STATIC_LIBRARY})

# The page's template, style sheet and scripts go into the program.
foreach(part report.html report.css slider.js navigation.js downloads.js)
  cmake_path(GET part EXTENSION kind)
  file(READ page/assets/${part} text)
  string(APPEND report${kind} "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/assets/${part})
endforeach()
configure_file(page/assets/page_files.hpp.in page_files.hpp @ONLY)
target_include_directories(matchbench_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
