#!/bin/sh
# What is public is promised for good, so it changes only with its list, and is in the manual.
# shellcheck source=tests/package/common
. "$SOURCE_DIR/tests/package/common"

# names COMPILER FILE-PATTERN HEADER...: without guards, and the lanes and private twins of vectors.
names() {
    compiler=$1 pattern=$2
    shift 2
    # shellcheck disable=SC2086 # These are lists of words.
    printf '#include <brook/%s>\n' "$@" | $compiler -E -dD -I. $BROOK_CFLAGS - |
        awk -v files="$pattern" -f "$SOURCE_DIR/tests/package/names.awk" |
        grep -vE '^BROOK_.*_(H|HPP|BRH)$|::[xyzw]$|^brt_host_'
}

# The headers with // comments are C++, and OpenCL's need not be installed.
mkdir CL && touch CL/cl.h
headers=$(cd "$SOURCE_DIR/include/brook" && grep -L '^//' ./*.h ./*.brh | sed 's|^./||')
# shellcheck disable=SC2086 # a list of files
names "$CC -x c" 'brook/[^/]*"' $headers | is_promised c

names "$CC -x c" brook/private/ private/header.h private/simd.h |
    grep -vE '^brt_|^BRT_|::' && fail "private headers claim these names without Brook's prefix"

if [ -n "$CXX" ]; then
    (listed c && listed 'private symbols') >c_names
    names "$CXX -x c++" '/brook/.*\\.hpp"' brook.hpp | grep -vxFf c_names |
        sed 's/plus:://' | is_promised c++
fi

"$BRCC" --help | grep -oE '(^|[ [])--?[A-Za-z]+' | tr -d ' [' | is_promised options

grep -rhoE '(getenv|setting|read_switch|environ\.get)\("[A-Z_]+' --include='*.c' --include='_*.py' \
    "$SOURCE_DIR/brcc" "$SOURCE_DIR/runtime" | sed 's/.*"//' | is_promised environment

cat "$SOURCE_DIR"/doc/*.md | grep -oE '[A-Za-z_][A-Za-z0-9_]*' >words
(listed c && listed c++ && listed environment) | sed 's/.*:://; s/^BROOK_//' | grep -v '[234]$' |
    grep -vxFf words && fail "the manual lacks these names"
exit 0
