#!/bin/sh
# Projects in plain Make.
# shellcheck source=tests/runtime/builds/common
. "$SOURCE_DIR/tests/runtime/builds/common"

needs pkg-config make
copy_projects
make -C example -j2 -f plain.mk CFLAGS=
prints "1 4 9" example/main
make -C example -q -f plain.mk || fail "the example is out of date once it is built"

needs "${CXX%% *}"
mkdir build
cd build || exit
follows_edits make -j2 -f ../source/plain.mk VPATH=../source
