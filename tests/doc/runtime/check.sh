# shellcheck shell=sh
BRT_PROFILE=1 brcc -Werror --run a.br 2>messages && exit 1
grep 'fused *mul + sum$' messages
