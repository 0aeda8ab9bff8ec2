bin_PROGRAMS += brcc/brcc
brcc_brcc_CPPFLAGS = -I$(srcdir)/brcc -Ibrcc
brcc_brcc_LDADD = -lm
brcc_brcc_SOURCES = \
	brcc/base/arena.c brcc/base/arena.h \
	brcc/base/list.c brcc/base/list.h \
	brcc/base/map.c brcc/base/map.h \
	brcc/base/text.c brcc/base/text.h
