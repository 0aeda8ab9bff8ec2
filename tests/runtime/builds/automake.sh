#!/bin/sh
# Projects in Automake.
# shellcheck source=tests/runtime/builds/common
. "$SOURCE_DIR/tests/runtime/builds/common"

needs pkg-config make autoreconf automake
copy_projects
export ACLOCAL_PATH="$ACLOCAL_DIR"
# aclocal cannot take macros from a folder with a space in its name.
case $ACLOCAL_DIR in *" "*) cp "$ACLOCAL_DIR/brook.m4" . && ACLOCAL_PATH=$PWD ;; esac

(cd example && autoreconf --install && ./configure CFLAGS= && make -j2)
prints "1 4 9" example/main

needs "${CXX%% *}"
autoreconf --install source
mkdir build
cd build || exit
../source/configure CFLAGS= CXXFLAGS=
follows_edits make -j2

make distdir
prints "./left/same.br ./right/same.br" \
    sh -c "cd project-1 && find . -name 'same.*' | sort | paste -sd ' '"
rm -r project-1
make distclean
prints "" find . -type f
