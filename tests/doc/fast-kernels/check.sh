# shellcheck shell=sh
brcc -n -v foo.br >report 2>&1
