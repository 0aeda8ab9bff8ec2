# shellcheck shell=sh
brcc -n --dump halvings.br >halvings.ir 2>&1
