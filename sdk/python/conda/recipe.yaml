# rattler-build build --recipe sdk/python/conda --channel conda-forge
#
# conda-forge lacks stb, libbacktrace and the Liberation fonts, so they come from the build machine's libstb-dev,
# g++ and fonts-liberation2. All three end up inside our files, and the package needs none of them.
package:
  name: matchbench
  version: 0.2.0

source:
  path: ../../..

build:
  script:
    file: build.sh
  python:
    version_independent: true

requirements:
  build:
    - gcc_linux-64 14.*
    - gxx_linux-64 14.*
    - sysroot_linux-64 2.34.*
    - cmake
    - ninja
    - pkg-config
  host:
    - python
    - cairo
    - cli11
    - expat
    - fmt
    - glib
    - libboost-devel
    - libexif
    - libhwy
    - libiconv
    - liblzma-devel
    - libmatio
    - libtiff
    - libutf8proc
    - libzip
    - nlohmann_json
    - openjpeg
    - pango
    - pugixml
    - spdlog >=1.14
    - tbb-devel
    - xorg-xorgproto
    - xxhash
    - yaml-cpp
    - zlib
    - zstd
  run:
    - python >=3.9
    - numpy
  ignore_run_exports:
    from_package: [python, libboost-devel]

tests:
  - script:
      - matchbench run "$PREFIX/share/matchbench/configs/other_race_effect.yaml"
      - python -c "import matchbench as mb; assert mb.evaluate(scores=[3, 1, 2, 0], mated=[1, 1, 0, 0]).value('auc.auc') == 0.75"

about:
  summary: Evaluates biometric matchers, with exact error rates by cohort and their intervals
  license: Apache-2.0
  license_file: LICENSE
