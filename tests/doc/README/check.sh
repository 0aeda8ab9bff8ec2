# shellcheck shell=sh
[ "$(./a.out)" = 30 ]
