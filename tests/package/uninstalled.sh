#!/bin/sh
# pkg-config serves the build tree too.
# shellcheck disable=SC2046,SC2086 # $CC and pkg-config's answers are lists of words.
. "$HARNESS/functions.sh"

command -v pkg-config >/dev/null || skip "pkg-config is missing"
export PKG_CONFIG_PATH="$BUILD_DIR"

"$(pkg-config --variable=brcc brook)" -o saxpy "$SOURCE_DIR/samples/saxpy.br"
$CC -O2 -o saxpy saxpy.c $(pkg-config --cflags --libs brook)
./saxpy
