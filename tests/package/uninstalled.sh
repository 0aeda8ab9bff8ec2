#!/bin/sh
# pkg-config serves the build tree too.
# shellcheck disable=SC2046,SC2086 # $CC and pkg-config's answers are lists of words.
. "$HARNESS/functions.sh"

command -v pkg-config >/dev/null || skip "pkg-config is missing"
export PKG_CONFIG_PATH="$BUILD_DIR"

"$(pkg-config --variable=brcc brook)" -o sum "$SOURCE_DIR/samples/sum.br"
$CC -O2 -o sum sum.c $(pkg-config --cflags --libs brook)
./sum
