/* The language's streams and calls, one element after another, written from doc/language.md.
 * An element is open if its own arithmetic was, or if it read an open element. */
#ifndef STREAMS_H
#define STREAMS_H

#include "meaning.h"

enum { RANK = 4 };

/* A position or extents, x first. */
typedef struct Place {
    int64_t at[RANK];
} Place;

typedef struct Box {
    Place corner, extents;
} Box;

/* Those from COUNTING on give the same in any order. */
typedef enum Update { ANY_WRITE, FLOAT_SUM, DOUBLE_TERM, COUNTING, TOGGLING } Update;

typedef struct Element {
    bool is_open;
    int64_t writer; /* the invocation that last scattered to it */
    bool is_shared; /* among invocations of that launch */
    Update update;  /* that all the writes of that launch were */
    Cell leaves[];
} Element;

typedef struct Stream {
    Layout layout;
    Place extents;
    char *elements;
    bool is_count_open;
} Stream;

typedef struct View {
    Stream *stream;
    Box box;
} View;

typedef enum Role { CONSTANT, INPUT, GATHER, OUTPUT, SCATTER, VOUT, REDUCE } Role;

typedef struct Argument {
    Role role;
    int leaves;
    View view;
    Cell constant[MOST_LEAVES];
    Cell value[MOST_LEAVES]; /* the kernel's variable */
    Place position;
    int pushes;
} Argument;

typedef void Kernel(Argument *);

/* Inputs: whole numbers near 0, quarters, each element's own index, awkward values, or the starts
 * of compressed rows, of which a few are empty and a few long. */
typedef enum Style { SMALL, QUARTERS, RAMP, WILD, OFFSETS } Style;

/* Streams last until the program ends. A null box stands for everything. */
Stream *declare(Layout, Place extents);
View view(Stream *, const Box *);
void renew(Stream *);
void swap(Stream *, Stream *);
void launch(Kernel *, int count, Argument *, const Box *part);
/* The input comes first and the target second. Without a target stream, the result is checked. */
void reduce(Kernel *, int count, Argument *);

/* For kernels. */
Cell instance(int dimension);
Cell indexof(const Argument *, int dimension);
Cell *gather(const Argument *, Place);
Cell *scatter(const Argument *, Place);
/* Says what the next assignment to a scatter is. It reads the element, and then writes it. */
void begin_update(Update);
void push(Argument *, int limit);
/* Stops a loop that the shrinker has made endless. */
void count_trip(int trip);

/* Between streams.c and record.c. */
void load(View, Style, uint64_t seed);
void check(View);
int64_t volume(Place extents);
Element *nth_element(View, int64_t index);
double steps_of_fixed(Scalar); /* 0 for the other types */
void release_streams(void);

#endif
