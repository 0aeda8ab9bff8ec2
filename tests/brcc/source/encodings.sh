#!/bin/sh
# Files as people save them give the same program and the same line numbers.
# shellcheck source=/dev/null
. "$HARNESS/commands.sh"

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

# An included file, with a kernel and without.
printf '\357\273\277#define VALUE 8\r#define BEFORE 1\r\032' >plain.h
printf 'kernel int twice(int n)\r\n{\r\n    return 2 * n; /* \351 */\r\n}\032' >kernel.h
{ printf '#include "plain.h"\r\n#include "kernel.h"\r\n' && sed 's/= VALUE/= twice(VALUE)/' plain.br; } >includes.br
prints "16 16" "$BRCC" --run -O0 includes.br

# Strings keep their bytes, and a comma-decimal locale changes no number.
printf '#include <locale.h>\n#include <stdio.h>
kernel void half(out float o<>) { o = 0.5; }
int main(void) { float s<1>; setlocale(LC_ALL, ""); half(s); printf("\351\303\251"); streamPrint(s); }
' >half.br
mkdir locales
localedef -i de_DE -f ISO-8859-1 locales/comma 2>/dev/null || echo "there is no de_DE to try" >&2
for target in $(present_targets | awk '{ print $1, ($NF == "ocl" ? $NF : "") }'); do
    prints "$(printf '\351\303\2510.50 ')" on_target "$target" \
        env LOCPATH="$PWD/locales" LC_ALL=comma "$BRCC" --run -O0 half.br
done

printf '\377\376i\000n\000t\000' >wide.br
exits 1 "$BRCC" wide.br
says 'UTF-16'
sed "s/o = /o =$(printf '\302\240')/" plain.br >pasted.br
exits 1 "$BRCC" pasted.br
says 'pasted.br:7:8: error: there is a no-break space'
: >empty.br
"$BRCC" empty.br
