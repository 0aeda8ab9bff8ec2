# shellcheck shell=sh
grep '^out.c:.* foo.br' out.d
