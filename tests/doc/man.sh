#!/bin/sh
# The man pages are well formed, and have an entry for each option and each variable.
. "$HARNESS/functions.sh"

pages=$BUILD_DIR/doc/man

# has_entries PAGE NAME...
has_entries() {
    page=$1
    shift
    [ $# -gt 2 ] || fail "too few names to look for in $page: $*"
    sed -n '/^\.TP/{n;s/\\f[BR]/ /g;s/\\-/-/g;p;}' "$pages/$page" >entries
    for name; do
        grep -q -e " $name " -e " ${name}[A-Z]* " entries || fail "$page has no entry for $name"
    done
}

# variables PATTERN FOLDER: the names that the sources there hold as strings.
variables() {
    grep -rhoE --include='*.c' "$1" "$SOURCE_DIR/$2" | cut -d '"' -f 2 | sort -u
}

# shellcheck disable=SC2046 # lists of names
{
    has_entries brcc.1 $("$BRCC" --help | grep -oE '[[ ]--?[A-Za-z]+' | cut -c 2-)
    has_entries brcc.1 $(variables 'getenv\("[A-Z_]+"' brcc)
    has_entries brook.7 $(variables '"BRT_[A-Z_]+"' runtime)
}

groff -man </dev/null >/dev/null 2>&1 || lacks groff
for page in "$pages/brcc.1" "$pages/brook.7"; do
    groff -ww -t -man -Tutf8 -z "$page" 2>warnings
    diff /dev/null warnings
    ! sed '/^\.EX/,/^\.EE/d' "$page" | grep -E '`|\]\(|^\||<!--|@[a-z]+@' ||
        fail "$page has Markdown in it"
done
