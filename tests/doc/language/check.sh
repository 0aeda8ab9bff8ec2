# shellcheck shell=sh
brcc -Werror --run main.br
