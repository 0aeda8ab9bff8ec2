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
for separator in ',' ', ' ';' '\t' '|'; do
    finds "$table" "$(printf '%b' "from to length\n$list\n  " | sed "s/ /$separator/g")"
done
finds "$table" "$(printf '%b' "from to length\n$list" | sed 's/ /","/g; s/.*/"&"/')"
finds '1 0 0,2 1 1.5,3 1 3.5,' "$list" --directed 1
finds '3 0 0,' "$list" --directed 1 --source 3
finds '8 1 1,9 0 0,' "$list" --source 9
finds '0 2 2,7 1 1,9000000000 0 0,' '9000000000 7\n007 0'
finds '3 1 1,20 0 0,' '"Source","Target"\n2.0e+01,3.0'

# 1 leads to 2 and on to 3, and each table says so in its own way.
for text in 'weight,to,from\n1.5,2,1\n2,3,2' \
    'Roads from Ulm to Bonn\n,,\nsource,distance,target\n1,1.5,2,\n,,\n2,2,3,' \
    ',Source,Note,Target,Length (km)\n0,1,"a, ""b"" # c",2,1.5\n1,2,,3,"2"' \
    'colour,start_time,from,to,cost\n#ff0000,9,1,2,1.5\n# gone\n#00ff00,9,2,3,2' \
    'Name\tToNodeId\tFromNodeId\tWeight\nHigh Street\t2\t1\t1.5\n\t3\t2\t2' \
    '# to from weight\n2 1 1.5\n3 2 2' 'sep=;\nfrom;to;length\n1;2;1,5\n2;3;2,000' \
    '1 2 1.5 1700000000\n2\t3  2 1700000001' '1,2,1.5,road\n2,3,2,rail' \
    '%%MatrixMarket matrix coordinate real general\n% 1 3 1\n3 3 2\n1 2 1.5\n2 3 2'; do
    finds '1 0 0,2 1 1.5,3 2 3.5,' "$text" --directed 1
done
finds '1 0 0,2 1 1,3 2 2,' 'id,from,to,street\n7,1,2,High\n8,2,3,Low'
finds '1 0 0,2 1 1,3 2 2,' '%%MatrixMarket matrix coordinate pattern symmetric\n9 9 2\n2 1\n3 2' \
    --directed 1 --source 1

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
rejects "edges:1: error: expected an edge, or a heading that names 'from', 'to' and perhaps 'length'" \
    'a,b,c\n1,2,3'
rejects "edges:1: error: several columns could be 'length'; give just one that name" \
    'from,to,cost,distance\n1,2,3,4'
rejects "edges:2: error: column 3 may hold lengths; name it 'length' if so, or else 'label'" \
    'from,to,time\n1,2,3'
rejects 'edges:2: error: expected 2 columns as above, not 1' '1 2\n3'
rejects 'edges:2: error: expected 2 columns as above, not 3' '1 2\n2 3 4'
rejects 'edges:1: error: expected a second vertex in column 2, which is empty' '1,,3\n2,,4'
rejects 'edges:2: error: expected a length in column 3, which is empty' '1,2,3\n1,3,'
rejects "edges:2: error: expected a vertex $range, not '#N/A'" '1,2,3\n#N/A,3,4'
rejects 'edges:1: error: expected a length from 0 to 1e20, not -1' '1 2 -1'
for row in '1,2,"1,005"' '1;2;1,005' '1\t2\t1,005'; do
    rejects "edges:1: error: '1,005' may have a mark for thousands; write lengths as 1005.5" "$row"
done
rejects "edges:2: error: '1.005' has a point, but lengths above have a decimal comma" '1;2;1,5\n2;3;1.005'
rejects "edges:1: error: expected a vertex $range, not '1.000'" '1.000;2'
rejects "edges:1: error: expected a length, not '1 005'" '1;2;1 005'
rejects 'edges:2: error: expected 3 columns as above, not 4; write numbers without commas, and leave none out' \
    'from,to,length\n1,2,1,005'
rejects "edges:1: error: a comma may be splitting a number here; if not, add a heading such as 'from,to,length,label'" \
    '1,2,1,005'
rejects 'edges:2: error: a quote is not closed; a field cannot go on to the next line' 'from,to,note\n1,2,"a\nb"'
rejects "edges:1: error: a graph needs the 'coordinate' format, which lists its edges" \
    '%%MatrixMarket matrix array real general\n1 1\n1'
rejects 'paths: the graph has no vertex 5' "$list" --source 5
rejects 'paths: cannot write nowhere/table: No such file or directory' "$list" --output nowhere/table
