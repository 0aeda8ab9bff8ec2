#!/bin/sh
# The shared library exports what the headers mark BRT_API and nothing else, and the static one
# claims no name outside its prefix.
# shellcheck source=tests/package/common
. "$SOURCE_DIR/tests/package/common"

library=$BUILD_DIR/runtime/.libs/libbrook
[ -f "$library.so" ] || skip "there is no shared library"

# Names that begin with an underscore are the linker's and the sanitizers'.
defined_symbols() {
    nm --defined-only --extern-only "$@" | awk 'NF == 3 && $3 !~ /^_/ { print $3 }' | sort -u
}

absent=opencl.h
grep -q 'define HAVE_OPENCL' "$BUILD_DIR/config.h" && absent=
find "$SOURCE_DIR/include" -name '*.h' ! -name "$absent" -exec cat {} + |
    sed -n 's/^BRT_API[^(]*[ *]\([a-zA-Z0-9_]*\)(.*/\1/p' | sort -u >declared
defined_symbols --dynamic "$library.so" >exported
diff -u declared exported || fail "the exported symbols are not the declared ones"
listed c >public
grep -vxFf public exported | is_promised "private symbols"

if [ -f "$library.a" ] && defined_symbols "$library.a" | grep -v '^brt_'; then
    fail "these names in libbrook.a could clash with a program's"
fi
