/* Private: how brcc describes a kernel to the runtime. Only generated code may use it. */
#ifndef BROOK_PRIVATE_KERNEL_H
#define BROOK_PRIVATE_KERNEL_H

#include <brook/brook.h>
#include <brook/private/tally.h>

/* Raised whenever generated code must be generated again. */
#define BRT_ABI_VERSION 2

#define BRT_UNUSED __attribute__((__unused__))

typedef enum brt_isa {
    BRT_ISA_SCALAR,
    BRT_ISA_BASELINE,
    BRT_ISA_AVX2,
    BRT_ISA_AVX512,
    BRT_ISA_COUNT
} brt_isa;

typedef enum brt_role {
    BRT_ROLE_CONSTANT,
    BRT_ROLE_INPUT,
    BRT_ROLE_ITERATOR, /* an input that only an iterator stream may fill */
    BRT_ROLE_OUTPUT,
    BRT_ROLE_GATHER,
    BRT_ROLE_SCATTER,
    BRT_ROLE_REDUCE,
    BRT_ROLE_VOUT,
} brt_role;

enum {
    BRT_PARAMETER_READS_OLD = 1,      /* an output that is read, or not always written in full */
    BRT_PARAMETER_INDEXOF = 2,        /* its positions become floats, so no extent may pass 2^24 */
    BRT_PARAMETER_SUMS = 4,           /* a scatter whose floats atomics add to */
    BRT_PARAMETER_NARROW_ATOMICS = 8, /* one with atomics on leaves of 8 or 16 bits */
    BRT_PARAMETER_FILLED = 16,        /* one whose interior form stores whole vectors, unread */
};

typedef struct brt_parameter {
    const char *name;
    brt_role role;
    brt_type type;
    unsigned flags;
    /* The dimensions of a gather or scatter. A stream of higher rank is an error. */
    int rank;
    /* x first, of a gather that gives every size and so also takes a host array; else zeros. */
    int extents[4];
} brt_parameter;

/* One argument, as a span function sees it. Dimensions are x first. */
typedef struct brt_operand {
    /* A constant's bytes, the span's first element, or the corner of a gather or scatter. */
    char *data;
    /* Filled for gathers and scatters, which hold under 2^32 elements from corner to corner and
     * under 2^31 in each dimension. Other streams have extents if they are marked INDEXOF. */
    unsigned extent[4];
    unsigned pitch[4];       /* in elements; the first is 1 */
    __SIZE_TYPE__ row_bytes; /* of an input or output, in a span of several rows */
    brt_sharing sharing;
} brt_operand;

/* The number of the last element of a gather. */
static inline BRT_UNUSED unsigned brt_last_element(const brt_operand *gather)
{
    unsigned last = 0;
    for (int d = 0; d < 4; d++)
        last += (gather->extent[d] - 1) * gather->pitch[d];
    return last;
}

/* A run of neighbours in x. Inputs and outputs are dense along it, and have room for `count`
 * rounded up to whole gangs. An output may be the very memory of an input, or lie whole gangs after
 * it, since gangs run in order; it overlaps nothing else. Without BRT_KERNEL_POSITION a span may
 * run across rows. */
typedef struct brt_span {
    const brt_operand *operands; /* one for each parameter */
    __SIZE_TYPE__ count;         /* 1 to 2^30 */
    __SIZE_TYPE__ rows;          /* with BRT_KERNEL_POSITION, of such runs in y; 0 counts as 1 */
    unsigned position[4];        /* of the first element */
    unsigned extent[4];          /* of the stream that shapes the launch */
    /* Stores may bypass the cache: each output is 64-byte aligned, and the caller fences. */
    int streaming;
} brt_span;

enum { BRT_MAX_GANG = 64 };

typedef struct brt_cpu_form {
    void (*run)(const brt_span *); /* NULL for an instruction set of another machine */
    int gang;                      /* a power of two */
} brt_cpu_form;

enum {
    BRT_KERNEL_POSITION = 1,  /* reads its position, so no extent of the launch may pass 2^31 */
    BRT_KERNEL_DOUBLE = 2,    /* needs fp64 */
    BRT_KERNEL_LOOPS = 4,     /* `cost` is only a lower bound */
    BRT_KERNEL_REDUCTION = 8, /* see below */
    BRT_KERNEL_COMMUTES = 16, /* a reduction whose operands may trade places */
    BRT_KERNEL_REREADS = 32,  /* a probe that writes its scatters, because it reads them */
    BRT_KERNEL_STRICT = 64,   /* a reduction that may combine only neighbours */
    BRT_KERNEL_ATOMICS = 128, /* updates a scatter that its positions may share */
    BRT_KERNEL_RACES = 256,   /* the order of its atomics may show in its results */
    BRT_KERNEL_STRIPS = 512,  /* neighbours in y share more memory than those in x */
    BRT_KERNEL_UNASSOCIATIVE = 1024, /* a reduction that only the indexed operations may use */
    BRT_KERNEL_LONG_ATOMICS = 2048,  /* needs atomics of 64 bits */
    BRT_KERNEL_SPREADS = 1 << 16,    /* has a long loop whose trips may run apart */
    BRT_KERNEL_ONCE = 4096,          /* has one position, unless a call asks for others */
};

/* Equal runs of neighbours in x, each at least a gang long. */
typedef struct brt_pieces {
    unsigned length, count;
    unsigned step[2]; /* in x and y, from the start of one to the start of the next */
    /* Each trip starts `stride` after the last, and its second half `gap` after its first. So a
     * piece can also be two runs of `length`, whose halves of trips are read by turns. */
    unsigned stride, gap;
} brt_pieces;

/* Gives the total of each piece of a map's output, which it computes as it goes. It has the map's
 * operands and then a constant brt_pieces, and its span is one gang at the first piece. In an
 * input, `pitch` holds from its second place on: the distance between pieces, the gap, and how far
 * ahead to prefetch, if at all. The output takes the totals. Without a source, the map is one that
 * copies an input to an output. */
typedef struct brt_reducer {
    const struct brt_kernel *source;
    brt_cpu_form cpu[BRT_ISA_COUNT]; /* but not BRT_ISA_SCALAR */
} brt_reducer;

/* A scanner gives the prefixes of dense rows. Its span is one gang, and its operands are the
 * source, the target, a value for each row to go on from, one that gets the last row's total, and
 * this. */
typedef struct brt_scanning {
    unsigned rows, length;
    unsigned has_carry; /* else that value is only read */
    unsigned is_exclusive;
} brt_scanning;

enum {
    BRT_SCANNER_SOURCE,
    BRT_SCANNER_TARGET,
    BRT_SCANNER_CARRY,
    BRT_SCANNER_TOTAL,
    BRT_SCANNER_WORK
};

/* Where the pushes to one vout lie in an element of a stager's output: a uint that counts them, and
 * the first so many of them. */
typedef struct brt_shelf {
    int count_offset, offset, capacity;
} brt_shelf;

/* A question about a call, which reads only its constants and extents. The span has one element,
 * at the call's last position, and the operand `answer` is a uint that gets 1 or 0. */
typedef struct brt_query {
    void (*run)(const brt_span *);
    int answer;
} brt_query;

/* Something that a probe can say: a piece of a printf, a failed assert or a doubtful operation. */
typedef struct brt_note {
    brt_site site;
    const char *format; /* for printf; it converts one value at most */
    brt_scalar scalar;  /* of that value: INT, LONG, FLOAT or DOUBLE, whatever its sign */
    int parameter;      /* the gather or scatter that it is about, or -1 */
    int is_fault;       /* it is an error message, and no output */
} brt_note;

/* A reduction is described as the map that combines two values: its REDUCE parameter reads the
 * earlier one, its INPUT the later one, and an added last parameter is the OUTPUT. A call passes
 * no argument for that one. */
typedef struct brt_kernel {
    const char *name;
    const brt_parameter *parameters;
    int parameter_count;
    unsigned flags;
    int cost;               /* roughly the instructions that one element takes */
    unsigned private_bytes; /* that one element's arrays take */
    brt_cpu_form cpu[BRT_ISA_COUNT];
    /* Leaner forms, for whole gangs within a box of which `is_interior` says yes. That takes the
     * box's first and last position, as eight uints, in the operand before its answer. */
    brt_cpu_form interior[BRT_ISA_COUNT];
    brt_query is_interior;
    /* Forms that take the place of all those where `may_spread` says that the loops are long. */
    brt_cpu_form spread[BRT_ISA_COUNT];
    brt_query may_spread;
    const char *const *ir;            /* for a GPU: the parts of its text form, closed by NULL */
    const brt_tally *tallies;         /* by parameter; NULL if none is one */
    const struct brt_tiling *tilings; /* by instruction set; NULL if no loop is tiled */

    /* The same kernel with plain updates of its scatters, for the calls of which `is_unshared` says
     * that no two positions meet; or NULL. */
    const struct brt_kernel *unshared;
    brt_query is_unshared;
    /* For the other calls, if an update cannot be atomic; else NULL. It adds a SCATTER of one uint,
     * which gets the number of one of its notes if two such updates meet. */
    const struct brt_kernel *guarded;

    /* Whether a float in an index may pass 2^24 in a call; without `run` it never does. The scout
     * is then a reporter that tells whether one does. A reduction has none. */
    brt_query may_skip;
    const struct brt_kernel *scout;

    /* A reduction that accumulates terms runs as these two, and only the indexed operations use its
     * own code. Both take its arguments in its order. In the map `terms` the REDUCE parameter is an
     * OUTPUT. The reduction `combiner` takes that as its first INPUT, and any other is a CONSTANT
     * of one byte. */
    const struct brt_kernel *terms, *combiner;
    const void *identity; /* a reduction's result for no elements, or NULL */
    /* A light reduction has reducers, of which the first has no source. All take so many vectors in
     * each trip round their loop, and so combine a piece's elements in the same way. */
    const brt_reducer *reducers;
    int reducer_count, vectors_in_trip;
    brt_cpu_form scanner[BRT_ISA_COUNT]; /* of a very light one; see brt_scanning */

    /* A kernel with VOUT parameters has no code of its own, and runs as these two maps. Both take
     * its arguments in its order. `counter` changes nothing of the user's: each VOUT is an OUTPUT
     * of uint that gets the number of the element's pushes. In `pusher` each VOUT is a SCATTER of
     * rank 1, and adds a last INPUT of uint that says where the element's pushes start. */
    const struct brt_kernel *counter, *pusher;
    /* If it does nothing but push, this map can stand for both. Each VOUT is a CONSTANT of one
     * byte, and an added OUTPUT has a shelf for each. Else NULL. */
    const struct brt_kernel *stager;
    const brt_shelf *shelves;

    /* Probes are maps that run before the kernel, to tell what it will do. They take its arguments
     * in its order, but an OUTPUT is an INPUT and a VOUT a CONSTANT of one byte, and change none of
     * them unless they are marked REREADS. They give entries, which hold the number of one of their
     * `notes`, counted from 1, and the bits of its value.
     *
     * `reporter` is there if the kernel has printf or assert. It adds an OUTPUT of uint and a
     * SCATTER of uint4, the log, which starts as zeros. An entry there is a note, the place of the
     * element's entry before it or 0, and the low and high bits. The OUTPUT gets the place of the
     * last. Place 0 is no entry: its x gets a note that found no room, and its y counts them all.
     *
     * `checker` is missing only in reductions and in the very largest kernels. It adds an OUTPUT of
     * ulong2 for the element's first doubtful operation, or zeros, and a GATHER of uchar that is 1
     * for 0 and for the number of each note to pass over. */
    const struct brt_kernel *reporter, *checker;
    const brt_note *notes;
    int note_count;

    /* A kernel whose elements hold long arrays is checked and bound as this one, and runs as
     * `overlaid`, which takes the arguments that the list names. There a large INPUT is a GATHER
     * and a large OUTPUT a SCATTER. Each added parameter has a smaller type than its argument, and
     * gets the same memory, with rows that are so many times as long. */
    const struct brt_kernel *overlaid;
    const int *overlaid_arguments;

    /* By parameter, for a struct: a letter for each leaf, and a '.' for each byte of padding. The
     * letters are "?bBhHiIlLxXfd", for BRT_BOOL to BRT_DOUBLE. NULL if there is no struct. */
    const char *const *leaves;
} brt_kernel;

#endif
