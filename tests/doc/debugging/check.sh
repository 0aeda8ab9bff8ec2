# shellcheck shell=sh
brcc -Werror --run a.br >printed 2>messages && exit 1
[ "$(cat printed)" = 'p = (0.50, 1.25), after 3 steps' ]
