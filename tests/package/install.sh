#!/bin/sh
# `make install` stages a package under DESTDIR, which then works in a prefix with a space and with
# unusual folders. `make uninstall` leaves nothing.
# shellcheck source=/dev/null
. "$SOURCE_DIR/tests/driver/common"

# staged GOAL: every folder is named, since configure may have set any of them.
staged() {
    MAKEFLAGS='' make -C "$BUILD_DIR" "$1" DESTDIR="$PWD/the stage" prefix="$prefix" \
        bindir="$prefix/bin" libdir="$prefix/l/64" includedir="$prefix/head ers" \
        datadir="$prefix/data" pkgconfigdir="$prefix/pc" >make.log
}

prefix="$PWD/my tools"
staged install
[ ! -e "$prefix" ] || fail "make install wrote outside DESTDIR"
cp -RP "the stage$prefix" .
staged uninstall
prints "" find "the stage" ! -type d -o -iname '*brook*' -path "the stage$prefix/*"

command -v pkg-config >/dev/null || skip "pkg-config is missing"
export PKG_CONFIG_PATH="$prefix/pc"
write_program foo.br
eval "$(pkg-config --variable=brcc brook) foo.br"
eval "$CC -o foo foo.c $(pkg-config --cflags --libs brook)"
prints "7 14" ./foo
