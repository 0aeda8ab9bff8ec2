#!/bin/sh
# Projects in CMake, with its generators for Make and for Ninja.
# shellcheck source=tests/runtime/builds/common
. "$SOURCE_DIR/tests/runtime/builds/common"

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

# brcc sees each macro that the C compiler does, wherever it comes from.
mkdir flags
echo '#define PRECOMPILED 1' >flags/common.h
cat >flags/main.br <<'END'
#include <stdio.h>
kernel void add(out int o<>)
{
    o = LANGUAGE + SHELLED + OLD_STYLE + FOLDER + LATE + PRECOMPILED + (__STDC_VERSION__ == 199901);
#if defined __STRICT_ANSI__ && defined __OPTIMIZE_SIZE__ && defined __PIC__
    o += 10;
#endif
}
int main(void)
{
    int s<1>, got;
    add(s);
    streamWrite(s, &got);
    printf("%d %s\n", got, TEXT);
}
END
cat >flags/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.21)
project(flags C CXX)
find_package(Brook REQUIRED)
add_definitions(-Wp,-DFOLDER)
add_executable(main)
brook_add_sources(main main.br)
target_compile_definitions(main PRIVATE $<$<COMPILE_LANGUAGE:C>:LANGUAGE> [[TEXT="a $b"]])
target_compile_options(main PRIVATE "SHELL:-D SHELLED=${SHELLED}")
target_precompile_headers(main PRIVATE common.h)
set_target_properties(main PROPERTIES COMPILE_FLAGS "-DOLD_STYLE -g" C_STANDARD 99 C_EXTENSIONS OFF
                      POSITION_INDEPENDENT_CODE ON UNITY_BUILD ON)
string(APPEND CMAKE_C_FLAGS " -DLATE")
END
for generator in "Unix Makefiles" "Ninja Multi-Config"; do
    for shelled in 1 2; do
        cmake -S flags -B "flags/$generator" -G "$generator" -DSHELLED=$shelled \
            -DCMAKE_BUILD_TYPE=MinSizeRel -DCMAKE_CONFIGURATION_TYPES="MinSizeRel;Debug"
        cmake --build "flags/$generator" --config MinSizeRel
        prints "$((16 + shelled)) a \$b" "$(find "flags/$generator" -name main -type f)"
    done
done
