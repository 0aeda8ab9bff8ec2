bin_PROGRAMS = main
main_SOURCES = main.c square.brh

nodist_main_SOURCES = kernels.c kernels.h
@BROOK_RULES@
