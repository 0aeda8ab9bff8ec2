/* The numbers that a stream can hold. The front end builds its types of them, and the IR its
 * layouts. */
#ifndef BRCC_BASE_SCALAR_H
#define BRCC_BASE_SCALAR_H

#include <stdbool.h>

/* From SCALAR_INT on, in the order in which mixed operands convert. */
typedef enum Scalar {
    SCALAR_BOOL,
    SCALAR_CHAR,
    SCALAR_UCHAR,
    SCALAR_SHORT,
    SCALAR_USHORT,
    SCALAR_FIXED,      /* a byte in memory, a float in 0..1 in a kernel */
    SCALAR_SHORTFIXED, /* likewise in two bytes */
    SCALAR_INT,
    SCALAR_UINT,
    SCALAR_LONG,
    SCALAR_ULONG,
    SCALAR_LITERAL, /* unsuffixed floating literals, also beside integers: a double until it meets
                       a floating type */
    SCALAR_FLOAT,
    SCALAR_DOUBLE,
    SCALAR_COUNT
} Scalar;

/* One scalar within a value. */
typedef struct Leaf {
    Scalar scalar;
    int offset;
} Leaf;

enum { MAX_WIDTH = 4, MAX_RANK = 4 };

const char *scalar_word(Scalar scalar);
/* Stands for it among the leaves of a struct. */
char scalar_letter(Scalar scalar);
int scalar_size(Scalar scalar);
bool scalar_is_floating(Scalar scalar);
bool scalar_is_signed(Scalar scalar);
/* What a fixed-point type stores for 1; 0 for any other type. */
int scalar_fixed_steps(Scalar scalar);
/* The scalar that arithmetic on this one is done in. */
Scalar scalar_promoted(Scalar scalar);
/* The leaf that pads a struct from this offset on. */
Scalar padding_scalar(int offset);

#endif
