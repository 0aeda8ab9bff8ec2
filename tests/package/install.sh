#!/bin/sh
# `make install` stages a package under DESTDIR, which then works in a prefix with a space and with
# unusual folders. `make uninstall` leaves nothing.
# shellcheck source=tests/package/common
. "$SOURCE_DIR/tests/package/common"

# staged GOAL: every folder is named, since configure may have set any of them.
staged() {
    MAKEFLAGS='' make -C "$BUILD_DIR" "$1" DESTDIR="$PWD/the stage" prefix="$prefix" \
        bindir="$prefix/bin" libdir="$prefix/l/64" includedir="$prefix/head ers" \
        datadir="$prefix/data" docdir="$prefix/doc" mandir="$prefix/data/man" \
        pkgconfigdir="$prefix/pc" >make.log
}

prefix="$PWD/my tools"
staged install
[ ! -e "$prefix" ] || fail "make install wrote outside DESTDIR"
cp -RP "the stage$prefix" .
(cd "$prefix" && find . ! -type d ! -path './head ers/brook/private/*' ! -path './doc/*' \
    ! -path './data/man/*' ! -path './data/brook/editors/*') |
    sed 's|^./||; s|^l/64|lib|; s|^head ers|include|; s|^data|share|; s|^pc|lib/pkgconfig|' |
    grep -v '^lib/libbrook\.' | is_promised files
staged uninstall
prints "" find "the stage" ! -type d -o -iname '*brook*' -path "the stage$prefix/*"

command -v pkg-config >/dev/null || skip "pkg-config is missing"
export PKG_CONFIG_PATH="$prefix/pc"
write_program foo.br
eval "$(pkg-config --variable=brcc brook) foo.br"
eval "$CC -o foo foo.c $(pkg-config --cflags --libs brook)"
prints "7 14" ./foo
