#!/bin/sh
# A sample builds and runs with nothing but the installed files, in each documented way.
# shellcheck disable=SC2046,SC2086 # $CC and pkg-config's answers are lists of words.
. "$HARNESS/functions.sh"

cp "$SOURCE_DIR/samples/sum.br" .
"$BINDIR/brcc" sum.br
$CC -O2 -o default sum.c $(pkg-config --cflags --libs brook)
./default

"$BINDIR/brcc" --run sum.br

printf '#include <brook/%s>\n' color.brh constants.h random.brh >library.br
echo 'kernel void noise(out float3 c<>) { c = color_map(random_uniform(0, 0).x / BROOK_E); }' >>library.br
"$BINDIR/brcc" -n library.br

if [ -f "$LIBDIR/libbrook.a" ]; then
    $CC -O2 -o static sum.c $(pkg-config --static --cflags --libs brook |
        sed 's/-lbrook/-l:libbrook.a/')
    ./static
fi
