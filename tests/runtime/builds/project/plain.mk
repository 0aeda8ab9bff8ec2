include $(shell pkg-config --variable=makefile brook)

CPPFLAGS = -I. -MMD -MP
CFLAGS = -D ONES=3
BRCCFLAGS = --header

program: caller.o left/same.o right/same.o
	$(CXX) -o $@ $^ $(LDLIBS)

caller.o: left/same.c right/same.c
left/same.c left/same.o: CPPFLAGS += -I $(VPATH)/include '-DTENS=(10 + 10)'

-include $(wildcard *.d */*.d)
