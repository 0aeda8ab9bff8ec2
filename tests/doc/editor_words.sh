#!/bin/sh
# The editors know exactly the built-ins that brcc has, and the stream macros that the headers have.
. "$HARNESS/functions.sh"

editors=$SOURCE_DIR/doc/editors

words() {
    grep -oE '[A-Za-z][A-Za-z0-9_]+' | sort
}

vim_list() {
    sed -n "/^let s:$1 = /,/[^ ]'\$/p" "$editors/vim/syntax/brook.vim" | sed 1d | words
}

textmate_list() {
    sed -n "/^    \"$1\": /,/}/s/.*(?:\([^)]*\)).*/\1/p" "$editors/vscode/brook.tmLanguage.json" |
        words | grep -vx brt_
}

sed -nE 's/^(BUILTIN|PRIMITIVE)\(([^,]*),.*/\2/p' "$SOURCE_DIR/brcc/check/builtins.def" | sort >builtins
sed -n 's/^#define \(stream[A-Za-z]*\).*/\1/p' "$SOURCE_DIR"/include/brook/*.h | sort >host_functions

for list in builtins host_functions; do
    [ -s $list ] || fail "found no $list"
    vim_list $list | diff -u $list - || fail "Vim's $list differ"
    textmate_list $list | diff -u $list - || fail "the TextMate grammar's $list differ"
done
