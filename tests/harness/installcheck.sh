#!/bin/sh
# A sample builds and runs with nothing but the installed files, in each documented way.
# shellcheck disable=SC2046,SC2086 # $CC and pkg-config's answers are lists of words.
. "$HARNESS/functions.sh"

cp "$SOURCE_DIR/samples/saxpy.br" .
"$BINDIR/brcc" saxpy.br
$CC -O2 -o default saxpy.c $(pkg-config --cflags --libs brook)
./default

"$BINDIR/brcc" --run saxpy.br

if [ -f "$LIBDIR/libbrook.a" ]; then
    $CC -O2 -o static saxpy.c $(pkg-config --static --cflags --libs brook |
        sed 's/-lbrook/-l:libbrook.a/')
    ./static
fi
