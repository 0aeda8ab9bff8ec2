#!/bin/sh
# The samples read OBJ files as programs and people write them, and name the line of a fault.
# shellcheck disable=SC2086 # $CC and the flags are lists of words.
. "$HARNESS/functions.sh"

$CC -Wall -Wextra -Werror -I "$SOURCE_DIR/samples" $BROOK_CFLAGS -o describe \
    "$SOURCE_DIR/tests/samples/meshes.c" $BROOK_LIBS

# gives STATUS OUTPUT TEXT
gives() {
    printf '%b' "$3" >m.obj
    status=0
    ./describe m.obj >output 2>&1 || status=$?
    [ "$status $(cat output)" = "$1 $2" ] || fail "'$(cat output)' in place of '$2', for: $3"
}

corners='v 0 0 0\nv 4 0 0\nv 4 0 2\nv 0 0 2\n'
oblong='2 triangles, 1 x 0 x 0.5, area 0.5, normals'
gives 0 "$oblong 0" "${corners}f 1 2 3 4"
gives 0 "$oblong 0" "${corners}f -4 -3 -2\nv 99 99 99\nf 1 -3 -2\n"
gives 0 "$oblong 0" "${corners}vt 0 0\nf 1/1 2/1 3/-1 4/1"
gives 0 "$oblong 0" "${corners}f 1// 2/ 3/1/ 4"
gives 0 "$oblong 6" "${corners}vn 0 1 0\nvn 0 -1 0\nf 1//1 2//1 3//-2 4//1"
gives 0 "$oblong -6" "${corners}vn 0 1 0\nvn 0 -1 0\nvt 0 0\nf 1/1/2 2/1/2 3/1/-1 4/1/2"
gives 0 "$oblong 0" "\0357\0273\0277# A\r\n\r\nmtllib a b.mtl\r\no It\r\n${corners}g\r\ns off\r\n\tf\t1 2 3 4 # B\r\nl 1 2"
gives 0 "$oblong 0" "${corners}g a \\\\\n b\nf 1 2 \\\\\r\n 3 \\\\ \n 4"
gives 0 "$oblong 0" 'v 1e9 0 0 1\nv 1000000004 0 0 .5 .5 .5\nv 1000000004 0 +2.\nv 1E9 -0 2\nf 1 2 3 4'
gives 0 '1 triangles, 0 x 0 x 0, area 0, normals 0' 'v 1 1 1\nf 1 1 1'

# A U covers 7 of its 9 squares, whichever corner comes first and whichever way it turns.
u='v 0 0 0\nv 3 0 0\nv 3 3 0\nv 2 3 0\nv 2 1 0\nv 1 1 0\nv 1 3 0\nv 0 3 0\n'
order='1 2 3 4 5 6 7 8'
for first in $order; do
    gives 0 '6 triangles, 1 x 1 x 0, area 0.7778, normals 0' "${u}f $order"
    gives 0 '6 triangles, 1 x 1 x 0, area 0.7778, normals 0' "${u}f $(echo "$order" | sed 's/[1-8]/-&/g')"
    order="${order#* } $first"
done

gives 1 'm.obj:1: error: the file ends without a face' ''
gives 1 'm.obj:4: error: the file ends without a face' "$corners"
gives 1 "m.obj:1: error: expected an OBJ statement such as v, vn or f, not 'solid'" 'solid part'
gives 1 'm.obj:3: error: expected a coordinate, but the line ends' '#\r\n\r\nv 1 2\r\n'
for word in 1,5 nan 1e999; do
    gives 1 "m.obj:1: error: expected a coordinate, not '$word'" "v 1 2 $word"
done
gives 1 'm.obj:1: error: the coordinate 1e+300 is too large' 'v 1e300 0 0'
gives 1 'm.obj:5: error: expected a third corner, but the line ends' "${corners}f 1 2"
gives 1 'm.obj:5: error: the file ends after a backslash' "${corners}f 1 2 3 \\\\"
for number in 0 5 -5 -9223372036854775808; do
    gives 1 "m.obj:5: error: there is no vertex $number among the 4 above" "${corners}f 1 2 $number"
done
gives 1 'm.obj:5: error: there is no normal 1 among the 0 above' "${corners}f 1//1 2//1 3//1"
for word in x /1 3.0 3/1/1/ 3/1/1/1 3/x; do
    gives 1 "m.obj:5: error: expected a corner such as 7 or 7/2/5, not '$word'" "${corners}f 1 2 $word"
done
gives 1 'm.obj:5: error: a face has more than 10000 corners' "${corners}f$(printf %10001s '' | sed 's/ / 1/g')"

[ -n "$PNG_FLAGS" ] || exit 0

# Faces on the walls of cells, a mesh without thickness, and one without any size.
"$BRCC" -o ray_tracer.c "$SOURCE_DIR/samples/ray_tracer.br"
$CC -I "$SOURCE_DIR/samples" $BROOK_CFLAGS -o ray_tracer ray_tracer.c $BROOK_LIBS $PNG_FLAGS
for text in "${u}v 0 0 3\nv 3 0 3\nf $order\nf 1 2 10 9\nf 3 8 9" "${corners}f 1 2 3 4" 'v 1 1 1\nf 1 1 1'; do
    printf '%b' "$text" >m.obj
    ./ray_tracer --size 4 --samples 1 m.obj || fail "wrong rays for: $text"
done
