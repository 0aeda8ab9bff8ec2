# shellcheck shell=sh
# shellcheck disable=SC2046 # pkg-config gives lists of words.
[ "$(./a.out)" = 30 ]
brcc -Werror --run main.br >printed
cc -c kernels.c $(pkg-config --cflags brook)
c++ -std=c++11 -o caller caller.cpp twice.cpp kernels.o $(pkg-config --cflags --libs brook)
./caller
