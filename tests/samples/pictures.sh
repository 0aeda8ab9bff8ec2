#!/bin/sh
# The samples read every kind of PNG file, and say what is wrong with other files.
# shellcheck disable=SC2086 # $CC and the flags are lists of words.
. "$HARNESS/functions.sh"

[ -n "$PNG_FLAGS" ] || skip "built without libpng"
$CC -Wall -Wextra -Werror -I "$SOURCE_DIR/samples" -I "$HARNESS" $BROOK_CFLAGS -o pictures \
    "$SOURCE_DIR/tests/samples/pictures.c" $BROOK_LIBS $PNG_FLAGS
./pictures

# refused MESSAGE FILE [COPY]
refused() {
    message=$1 status=0
    shift
    ./pictures "$@" >stdout 2>stderr || status=$?
    [ $status -eq 1 ] || fail "status $status in place of: $message"
    grep -q "^sample: $message" stderr || fail "'$(cat stderr)' in place of: $message"
}

./pictures kind.png copy.png
refused "cannot write nowhere/copy.png: No such file" kind.png nowhere/copy.png
[ ! -w /dev/full ] || refused "cannot write /dev/full: No space left" kind.png /dev/full
refused "cannot read absent.png: No such file" absent.png
refused "cannot read \.: Is a directory" .
for text in '' 'P6 1 1 255 abc'; do
    printf %s "$text" >bad.png
    refused "cannot read bad.png: it is not a PNG file" bad.png
done
for length in 8 20 40 60; do
    head -c $length kind.png >bad.png
    refused "cannot read bad.png: the file ends early" bad.png
done
for offset in 12 17 24 50; do
    cp kind.png bad.png
    printf '\252' | dd of=bad.png bs=1 seek=$offset conv=notrunc 2>/dev/null
    refused "cannot read bad.png: ." bad.png
done
