#!/bin/sh
# A page fails if an example is wrong, or if nothing tests it.
# shellcheck source=tests/harness/commands.sh
. "$HARNESS/commands.sh"

# page STATUS LINE...: a page of these lines, with ' for each backtick, gives that status.
page() {
    wanted=$1
    shift
    printf '%s\n' "$@" | tr "'" '`' >page.md
    rm -rf folder
    mkdir folder
    exits "$wanted" env -C folder sh -eu "$SOURCE_DIR/tests/doc/run" "$PWD/page.md"
}

page 0 "'''console" '$ seq 4' 1 ... 4 "'''" '' "'''text" 'a diagram' "'''"
page 1 "'''console" '$ seq 4' 1 ... 3 "'''"
says 'page.md:2: error: the page shows other text'
page 0 '<!-- varies: [0-9] -->' "'''console" '$ echo took 1 s' 'took 2 s' "'''"
page 1 '<!-- varies: [0-9] -->' "'''console" '$ echo took 1 s' 'took 2 h' "'''"
page 1 "'''console" '$ false' "'''"
says 'the exit status does not fit'
page 1 "'''sh" false true "'''"
says 'page.md:2: error: the command failed'
page 1 "'''c" 'fragment(a, b);' "'''"
says 'the command failed'
page 1 "'''c" '/* unused.br */' "'''"
says 'names unused.br'
page 1 '<!-- quotes: COPYING -->' "'''text" 'All rights reversed' "'''"
says 'the page shows other text'
page 1 "'''" 'brcc foo.br' "'''"
says 'page.md:1: error: nothing tests this block'
page 1 'Run:' '' '    brcc foo.br'
says 'page.md:3: error: fence this block'
page 1 '<!-- fiel: foo.br -->' "'''text" "'''"
says 'none of the comments'
