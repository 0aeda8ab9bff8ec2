#!/bin/sh
# Files as people save them give the same program and the same line numbers.
# shellcheck source=/dev/null
. "$SOURCE_DIR/tests/driver/common"

write_program plain.br
sed 's/$/\r/' plain.br >crlf.br
tr '\n' '\r' <plain.br >cr.br
{ printf '\357\273\277' && cat plain.br; } >bom.br
{ cat crlf.br && printf '\032'; } >control_z.br
printf '%s' "$(cat plain.br)" >unended.br
sed "s/a comment/$(printf 'caf\351 caf\303\251')/; s/^    /$(printf '\f\t')/" plain.br >bytes.br
odd=$(printf 'a "b" c'\''s \\ caf\303\251 ??=')
mkdir "$odd"
cp plain.br "$odd/$odd.br"

for name in crlf cr bom control_z unended bytes "$odd/$odd"; do
    prints "7 14" "$BRCC" --run -O0 "$name.br"
    sed -i 's/o = VALUE/o = absent/' "$name.br"
    exits 1 "$BRCC" "$name.br"
    says "$name.br:7:"
done

printf '\377\376i\000n\000t\000' >wide.br
exits 1 "$BRCC" wide.br
says 'UTF-16'
: >empty.br
"$BRCC" empty.br
