#!/bin/sh
# The samples' options and text files, by way of conjugate_gradients.
. "$HARNESS/functions.sh"

"$BRCC" --exe -O0 -o cg "$SOURCE_DIR/samples/conjugate_gradients.br"

# refused STATUS MESSAGE ARGUMENT...
refused() {
    wanted=$1 message=$2 status=0
    shift 2
    ./cg "$@" >stdout 2>stderr || status=$?
    [ $status -eq "$wanted" ] || fail "status $status in place of: $message"
    [ "$(cat stderr)" = "$message" ] || fail "'$(cat stderr)' in place of: $message"
}

./cg --help | grep -q '^  --size N .* 1 to 8192 (default 400)$' || fail "no help on --size"
./cg --size=1 | grep -q '^|x| is 0.25$' || fail "4 x = 1 was not solved"
for size in 0 8193 2x '' 99999999999999999999; do
    refused 2 "cg: --size takes a whole number from 1 to 8192, not '$size'; try --help" --size "$size"
done
refused 2 "cg: --size needs a value; try --help" --size
refused 2 "cg: unknown option '--colour'; try --help" --colour
refused 2 "cg: unknown option '-q'; try --help" -q
refused 2 "cg: unexpected argument 'b'; try --help" a b
refused 1 "cg: cannot read absent: No such file or directory" --input absent
refused 1 "cg: cannot read .: Is a directory" .

# solves LENGTH TEXT. For (4 1 0; 1 3 1; 0 1 2), x is (2, 1, 13) / 9.
solves() {
    printf '%b' "$2" >m.mtx
    ./cg m.mtx >stdout || fail "refused: $2"
    grep -q "^|x| is $1\$" stdout || fail "$(cat stdout) for: $2"
}
banner='%%MatrixMarket matrix'
symmetric="$banner coordinate real symmetric\n"
lower='3 3 5\n1 1 4\n2 1 1\n2 2 3\n3 2 1\n3 3 2'
solves 1.46566 "$symmetric$lower\n"
solves 1.46566 "\0357\0273\0277\n$symmetric%\n\n \t\n% 1 2 3\n$lower % last\n\n%\n\032"
solves 1.46566 "$(printf '%b' "$symmetric$lower" | sed 's/$/\r/')"
solves 1.46566 "$(printf '%b' "$symmetric$lower" | tr '\n ' '\r\t')"
solves 1.46566 "$symmetric%$(printf %100000s x)\n$(printf %100000s '')$lower"
solves 1.46566 '%%matrixmarket MATRIX Coordinate Integer Symmetric\n3 3 5\n3 3 2\n2 3 1\n1 2 1\n2 2 3\n1 1 4'
solves 1.46566 "$banner coordinate real general\n3 3 8\n1 1 +1.5\n1 1 .25D1\n1 2 1.\n2 1 1e0\n2 2 3\n2 3 1\n3 2 1\n3 3 2"
solves 1.46566 "$banner array real general\n3 3\n4\n1\n0\n1\n3\n1\n0\n1\n2"
solves 1.46566 "$banner array real symmetric\n3 3\n4\n1\n0\n3\n1\n2"
# A path of three vertices gives (1.5, 2, 2.5), and a graph without edges gives b.
solves 3.53553 "$banner coordinate pattern symmetric\n3 3 3\n2 1\n3 2\n3 3"
solves 3.53553 "$banner coordinate pattern general\n3 3 3\n1 2\n2 1\n2 3"
solves 3.74166 "$banner coordinate pattern general\n3 3 0"

# rejects TEXT MESSAGE
rejects() {
    printf '%b' "$1" >m.mtx
    refused 1 "$2" m.mtx
}
rejects '' "m.mtx:1: error: a Matrix Market file starts with '$banner'"
rejects "\n$lower" "m.mtx:2: error: a Matrix Market file starts with '$banner'"
rejects '\0377\0376%\0000%\0000' "m.mtx:1: error: this is not plain text; unpack it, or save it as UTF-8"
rejects "$banner coordinate real" "m.mtx:1: error: expected general or symmetric, but the line ends"
rejects "$banner coordinate complex general" "m.mtx:1: error: expected real, integer or pattern, not 'complex'"
rejects "$symmetric%\n" "m.mtx:2: error: the file ends before the matrix's sizes"
rejects "${symmetric}2 3 1" "m.mtx:2: error: the matrix is 2 x 3, but must be square"
rejects "${symmetric}2 2 -1" "m.mtx:2: error: expected a number of entries from 0 to 268435456, not '-1'"
rejects "${symmetric}2 2 2\r\n\r\n0 1 1" "m.mtx:4: error: expected a row from 1 to 2, not '0'"
rejects "${symmetric}2 2 2\n1 3 1" "m.mtx:3: error: expected a column from 1 to 2, not '3'"
rejects "${symmetric}2 2 2\n1 1" "m.mtx:3: error: expected a value, but the line ends"
for value in 1,5 nan 1e999 1D x; do
    rejects "${symmetric}2 2 2\n1 1 $value" "m.mtx:3: error: expected a value, not '$value'"
done
rejects "${symmetric}2 2 2\n1 1 1 0" "m.mtx:3: error: expected the end of the line, not '0'"
rejects "${symmetric}2 2 200000000\n1 1 1\n" "m.mtx:3: error: the file ends after 1 of its 200000000 entries"
rejects "$symmetric$lower\n3 1 1" "m.mtx:8: error: there are more than the 5 entries that the file announces"
rejects "${symmetric}2 2 2\n2 1 1\n1 2 1" \
    "m.mtx:4: error: a symmetric file holds one triangle, but this entry is in the other"
rejects "$banner coordinate real general\n$lower" "cg: m.mtx is not symmetric: row 2, column 1 is 1, opposite 0"
rejects "${symmetric}2 2 1\n1 1 1" "cg: m.mtx is not positive definite: row 2 has 0 on the diagonal"

printf '%b' "${symmetric}2 2 3\n1 1 1\n2 1 1\n2 2 1" >singular.mtx
! ./cg singular.mtx >stdout 2>&1 || fail "a system without a solution was solved"
