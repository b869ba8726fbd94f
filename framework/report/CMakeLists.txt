find_package(nlohmann_json 3.10 REQUIRED)
# Static, so that runs without thumbnails load nothing more.
find_library(STB_STATIC_LIBRARY libstb.a REQUIRED)
find_library(EXIF_STATIC_LIBRARY NAMES libexif.a exif REQUIRED)
matchbench_layer(report nlohmann_json::nlohmann_json TBB::tbb ${STB_STATIC_LIBRARY} ${EXIF_STATIC_LIBRARY}
  ${UTF8PROC_LIBRARY})

# The charts' typeface goes into the library. Liberation 2 is under the SIL Open Font License.
find_path(MATCHBENCH_FONT_FOLDER LiberationSans-Regular.ttf REQUIRED PATHS /usr/share/fonts
  PATH_SUFFIXES truetype/liberation2 truetype/liberation liberation-sans liberation)
target_compile_definitions(matchbench_report PRIVATE MATCHBENCH_FONT_FOLDER="${MATCHBENCH_FONT_FOLDER}")
add_subdirectory(charts/modules)

# The page's template, style sheet and scripts go into the program.
foreach(part page/assets/report.html page/assets/report.css page/assets/slider.js page/assets/navigation.js
    page/assets/downloads.js charts/assets/charts.css charts/assets/charts.js)
  cmake_path(GET part EXTENSION kind)
  file(READ ${part} text)
  string(APPEND report${kind} "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${part})
endforeach()
configure_file(page/assets/page_files.hpp.in page_files.hpp @ONLY)
target_include_directories(matchbench_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
