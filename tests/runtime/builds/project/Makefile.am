AM_CFLAGS = -D ONES=3

bin_PROGRAMS = program
program_SOURCES = caller.cpp
nodist_program_SOURCES = left/same.c left/same.h right/same.c right/same.h
program_CPPFLAGS = -I $(srcdir)/include '-DTENS=(10 + 10)'

@BROOK_RULES@
