#!/bin/sh
# shortest_paths reads edge lists as people save them, and names the line of a fault.
. "$HARNESS/functions.sh"

"$BRCC" --exe -O0 -o paths "$SOURCE_DIR/samples/shortest_paths.br"

# finds TABLE TEXT OPTION...
finds() {
    wanted=$1 text=$2
    shift 2
    printf '%b' "$text" >edges
    ./paths --output table "$@" edges >stdout || fail "refused: $text"
    [ "$(tr '\n' , <table)" = "$wanted" ] || fail "$(cat table) in place of $wanted, for: $text"
}

# The way from 1 to 3 is shorter through 2, and nothing leads to 8 and 9.
list='1 2 1.5\n2 3 2\n1 3 9\n8 9 1\n4 3 0'
table='1 0 0,2 1 1.5,3 1 3.5,4 2 3.5,'
finds "$table" "$list"
finds "$table" "\0357\0273\0277# From To\r\n\r\n% 7 7 7\r\n$list # last\r\n \t\r\n"
finds "$table" "$list\n2 2 1\n2 1 7\n"
for separator in ',' ', ' ';' '\t' '","'; do
    finds "$table" "$(printf '%b' "from to length\n$list\n  " | sed "s/ /$separator/g")"
done
finds '1 0 0,2 1 1.5,3 1 3.5,' "$list" --directed 1
finds '3 0 0,' "$list" --directed 1 --source 3
finds '8 1 1,9 0 0,' "$list" --source 9
finds '0 2 2,7 1 1,9000000000 0 0,' '9000000000 7\n007 0'
finds '3 1 1,20 0 0,' '"Source","Target"\n2.0e+01,3.0'

# rejects MESSAGE TEXT OPTION...
rejects() {
    wanted=$1 status=0
    printf '%b' "$2" >edges
    shift 2
    ./paths "$@" edges >stdout 2>stderr || status=$?
    [ "$status $(cat stderr)" = "1 $wanted" ] || fail "'$(cat stderr)' in place of: $wanted"
}
range='from 0 to 9223372036854775807'
rejects 'edges:2: error: the file ends without an edge' '# Nothing\nfrom to\n'
rejects "edges:3: error: expected a vertex $range, not 'a'" '1 2\r\n\r\na b'
rejects "edges:1: error: expected a vertex $range, not '-1'" '-1 2'
rejects "edges:1: error: expected a second vertex as an exact whole number, not '2.5'" '1 2.5'
for heading in 'weight,from,to' ',source,target'; do
    rejects 'edges:1: error: the columns must be FROM, TO and perhaps LENGTH; if they are, put # before this line' \
        "$heading\n1,2,3"
done
rejects 'edges:2: error: expected a second vertex, but the line ends' '1 2\n3'
rejects 'edges:2: error: expected a length, but the line ends' '1,2,3\n1,,3'
rejects "edges:2: error: expected the end of the line, not '4'" '1 2\n2 3 4'
rejects 'edges:1: error: expected a length from 0 to 1e20, not -1' '1 2 -1'
rejects "edges:1: error: expected a length, not '1,5'" '1;2;1,5'
rejects "edges:1: error: expected the end of the line, not '5'" '1 2 1,5'
rejects 'paths: the graph has no vertex 5' "$list" --source 5
rejects 'paths: cannot write nowhere/table: No such file or directory' "$list" --output nowhere/table
