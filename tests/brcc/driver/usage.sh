#!/bin/sh
# A wrong call is explained, and exits with status 2.
# shellcheck source=/dev/null
. "$HARNESS/commands.sh"

write_program foo.br
"$BRCC" --help | grep -q '^Usage: brcc' || fail "--help prints no usage"
"$BRCC" --version | grep -q '^brcc [0-9]' || fail "--version prints no version"
exits 2 "$BRCC"
says 'no Brook file'
exits 2 "$BRCC" --frobnicate foo.br
says "unknown option '--frobnicate'"
exits 2 "$BRCC" foo.br -o
says "'-o' needs a value"
exits 2 "$BRCC" absent.br
says "cannot read 'absent.br'"
exits 2 "$BRCC" .
exits 2 "$BRCC" foo.br util.c
exits 2 "$BRCC" -o both foo.br foo.br
exits 2 "$BRCC" --exe --run foo.br
exits 2 "$BRCC" foo.br -- argument
exits 1 env CC=./absent "$BRCC" foo.br
says "cannot run the C compiler './absent'"
exits 0 "$BRCC" -v -n foo.br
says ' -E '
