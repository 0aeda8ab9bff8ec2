# shellcheck shell=sh
grep '^out.c:' out.d
grep -w foo.br out.d
