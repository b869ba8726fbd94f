#!/bin/bash
set -euo pipefail

# What conda-forge lacks, apart from the rest of the system's headers and libraries.
borrowed=$PWD/borrowed
mkdir -p "$borrowed"/{include,lib}
cp -r /usr/include/stb "$(/usr/bin/gcc -print-file-name=include/backtrace.h)" "$borrowed/include"
cp "$(/usr/bin/gcc -print-file-name=libbacktrace.a)" "$borrowed/lib"
for part in image image_resize image_write truetype; do
  "$CC" -x c -c -O2 -fPIC "-DSTB_${part^^}_IMPLEMENTATION" "$borrowed/include/stb/stb_$part.h" -o "$borrowed/$part.o"
done
"$AR" rcs "$borrowed/lib/libstb.a" "$borrowed"/*.o
export CXXFLAGS="$CXXFLAGS -isystem $borrowed/include" LDFLAGS="$LDFLAGS -L$borrowed/lib"

# conda's iconv.h names a library of its own, where the system has iconv in libc.
cmake -S . -B build -G Ninja -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_PREFIX_PATH="$PREFIX;$borrowed" \
  -DCMAKE_CXX_STANDARD_LIBRARIES=-liconv \
  -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 -DMATCHBENCH_PYTHON_DIR="${SP_DIR#"$PREFIX"/}"
cmake --build build -j "$CPU_COUNT"
cmake --install build --strip
