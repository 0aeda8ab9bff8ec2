#!/bin/sh
# Projects in CMake, with its generators for Make and for Ninja.
# shellcheck source=tests/installed/common
. "$SOURCE_DIR/tests/installed/common"

needs cmake make
copy_projects
export Brook_DIR="$CMAKE_DIR"
cmake -S example -B example/build -DCMAKE_BUILD_TYPE=Debug
cmake --build example/build
prints "1 4 9" example/build/main

needs "${CXX%% *}" ninja
for generator in "Unix Makefiles" Ninja; do
    cmake -S source -B "$generator" -G "$generator" \
        -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE=-DONES=3 -DCMAKE_CXX_FLAGS_RELEASE=
    (cd "$generator" && follows_edits cmake --build . -j2)
done
