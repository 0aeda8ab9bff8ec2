#!/bin/sh
# A program builds with each documented command. pkg-config escapes a space in a folder's name, which
# takes an eval.
# shellcheck source=tests/runtime/builds/common
. "$SOURCE_DIR/tests/runtime/builds/common"

printf '#include <brook/%s>\n' color.brh constants.h random.brh >library.br
cat "$SOURCE_DIR/samples/sum.br" - >>library.br <<'END'
kernel float3 noise(uint2 key) { return color_map(random_uniform(0, key).x / BROOK_E); }
END
"$BINDIR/brcc" --run -O0 library.br

needs pkg-config
eval "$(pkg-config --variable=brcc brook) library.br"
eval "$CC -c library.c $(pkg-config --cflags brook)"
eval "$CC -o default library.o $(pkg-config --libs brook)"
./default

if [ -f "$LIBDIR/libbrook.a" ]; then
    eval "$CC -o static library.o $(pkg-config --static --libs brook | sed 's/-lbrook/-l:libbrook.a/')"
    ./static
fi
