# make -f plain.mk
main: main.o kernels.o

include $(shell pkg-config --variable=makefile brook)
BRCCFLAGS = --header
main.o: kernels.c
