#!/bin/sh
# Each link within the manual leads to a file, and to a heading there.
. "$HARNESS/functions.sh"

anchors() {
    sed -n 's/^##* //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

for page in "$SOURCE_DIR/README.md" "$SOURCE_DIR"/doc/*.md "$SOURCE_DIR/samples/README.md"; do
    # shellcheck disable=SC2016 # Markdown's backticks
    sed '/^```/,/^```/d; s/`[^`]*`//g' "$page" | grep -oE '\]\([^):]+\)' | tr -d ']()' >links
    while IFS='#' read -r file anchor; do
        target=${page%/*}/${file:-${page##*/}}
        [ -e "$target" ] || fail "$page: there is no $file"
        [ -z "$anchor" ] || anchors "$target" | grep -qxF "$anchor" ||
            fail "$page: there is no $file#$anchor"
        echo "$target" >>followed
    done <links
done
[ -s followed ] || fail "found no links"
