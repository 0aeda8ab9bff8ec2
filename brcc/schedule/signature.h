/* What a launch passes to a whole kernel: a pointer for each stream that it touches, and then one
 * struct of all the numbers that it does not know. */
#ifndef BRCC_SCHEDULE_SIGNATURE_H
#define BRCC_SCHEDULE_SIGNATURE_H

#include "ir/ir.h"

/* The number that an operation without operands gives. A MEMBER stands for all of its constant. */
typedef struct Argument {
    Op op;
    int slot, part;
    int size, offset; /* in the struct, which has no gaps */
} Argument;

typedef struct Signature {
    LIST(int) streams; /* their slots; a CORNER that is not 0 is among the arguments */
    LIST(Argument) arguments;
    int bytes;   /* of the struct */
    bool spills; /* the struct is too large to pass, and comes in a buffer */
    bool pools;  /* one pointer serves all streams */
} Signature;

/* `room` is the bytes that the device takes as arguments. */
Signature find_signature(const Kernel *whole, size_t room, bool pools);

/* Whether so many streams are more than the device takes pointers. */
bool needs_pool(size_t streams, size_t room);

/* The largest power of two up to 16 that divides a size. */
int natural_alignment(int size);

#endif
