# shellcheck shell=sh
brcc -Werror --exe -o main main.br -L. -lfilters
LD_LIBRARY_PATH=. ./main
