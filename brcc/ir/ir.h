/* The IR: one position's computation as typed scalar values, each defined once, under structured
 * control flow. Vectors and structs are gone, taken apart into their leaves.
 *
 * It is a library that knows nothing of the front end, since libbrook links it too. */
#ifndef BRCC_IR_IR_H
#define BRCC_IR_IR_H

#include <stdint.h>
#include <string.h>

#include "base/list.h"
#include "ir/layout.h"

/* What brcc's messages and its debugging forms refer to. The library only hands them on. */
typedef struct Token Token;
typedef struct Origin Origin;

typedef enum IrType {
    IR_VOID,
    IR_BOOL,
    IR_I32,
    IR_I64,
    IR_F32,
    IR_F64,
    IR_I128, /* only a pack on its way to or from a GPU's memory */
    IR_TYPE_COUNT
} IrType;

typedef enum Op {
#define OP(NAME, name, operands, traits, cost, symbol) OP_##NAME,
#include "ir/ops.def"
} Op;

enum {
    OP_COUNT = 0
#define OP(...) +1 /* NOLINT(bugprone-macro-parentheses): a term of the sum */
#include "ir/ops.def"
};

enum {
    COMMUTES = 1,
    COMPARES = 2, /* gives a bool */
    CONVERTS = 4,
    VARYING = 8,  /* differs between neighbours whatever its operands */
    ORDERED = 16, /* may not be moved, merged with its like, or run unasked */
    EFFECT = 32,
    ATOMIC = 64,
    ADDRESSED = 1 << 10, /* its first operand is an address, as an i64 */
};

enum { MAX_OPERANDS = 4 };

typedef struct OpInfo {
    const char *name;
    int operands;
    unsigned traits;
    int cost; /* roughly in vector instructions */
    const char *symbol;
} OpInfo;

extern const OpInfo op_info[];

/* Every whole number up to this is an f32. */
enum { EXACT_FLOATS = 1 << 24 };

/* The `part` of a float sum or product that must not become half of a multiply-add, and of a
 * constant that is a rounded product. */
enum { PART_ROUNDED = 1 };

/* Lowering adds this to a float index before it drops the fraction, and passes look for it. */
#define INDEX_BIAS 0.25
/* An f32 takes this instead, since from 2^22 on a half and a quarter would round up to one. */
#define SMALLER_INDEX_BIAS 0x1.fffffep-3

typedef struct Instr Instr;
typedef LIST(Instr *) InstrList;

typedef struct Block {
    Instr *first, *last;
    bool is_open; /* while it is being built, and so its values can be used */
    /* These count what is nested within, too. */
    bool has_order, has_loop;
    int cost, depth;
} Block;

/* The parts of an IF, a LOOP or a FUNCTION. Only an IF uses the second block. */
typedef struct Control {
    Block blocks[2];
    InstrList phis, carried, breaks;
} Control;

struct Instr {
    Op op;
    IrType type;
    int id;
    int slot, part; /* see ops.def; a BREAK's part is its place among the loop's */
    union {
        uint64_t integer; /* zero-extended */
        double floating;
    };
    InstrList args;
    Block *block;
    Instr *next;      /* in its block; PHI and CARRIED stand in their owner's lists instead */
    Instr *owner;     /* of a PHI, CARRIED or BREAK */
    Control *control; /* of an IF, LOOP or FUNCTION */
    const Token *source;
};

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `instr` is declared here */
#define FOR_EACH_INSTR(instr, block) for (Instr *instr = (block)->first; instr; instr = instr->next)

/* As brt_role in <brook/private/kernel.h>, but for the last. */
typedef enum Role {
    ROLE_CONSTANT,
    ROLE_INPUT,
    ROLE_ITERATOR,
    ROLE_OUTPUT,
    ROLE_GATHER,
    ROLE_SCATTER,
    ROLE_REDUCE,
    ROLE_VOUT,
    ROLE_LOCAL, /* memory that the items of a GPU's group share; its first extent is its length */
    ROLE_COUNT
} Role;

typedef struct Parameter {
    const char *name;
    Role role;
    const Layout *layout;
    int rank;                 /* of a gather or scatter */
    int extents[MAX_RANK];    /* x first, of a gather that gives every size; else zeros */
    bool has_float_positions; /* `indexof` is taken of it */
    /* Large elements stay in memory; see lower/overlay.c. The text form has none of these. */
    bool is_in_place; /* a `<>` stream, of which each position reaches its own element */
    bool is_overlay;  /* shows the memory of the parameter `beneath` as numbers of one type */
    int beneath;
    bool is_aligned;    /* in a whole kernel: its CORNER is a multiple of 16, */
    bool starts_buffer; /* or even 0 */
} Parameter;

/* Private to one element, or constant if it has values. */
typedef struct Array {
    IrType type;
    int length;
    Instr **values;
    const Layout *narrow; /* of one or two bytes, if that can hold each cell; else NULL */
    int declared_bytes;   /* of the leaves in it, as the program counts them */
} Array;

/* Something that a probe can say; brt_note in <brook/private/kernel.h> describes it. */
typedef struct Note {
    const Token *place;
    const char *format;
    Scalar scalar;
    int stream;
    bool is_fault;
} Note;

typedef struct Kernel {
    Arena *arena;
    const char *name;
    const Token *source; /* these two are NULL in a kernel that was read from text */
    Origin *origin;
    LIST(Parameter) parameters;
    LIST(Array) arrays;
    LIST(Note) notes;
    bool has_reports;         /* it calls printf or assert */
    bool runs_once;           /* it has no `<>` parameter and never asks for its position */
    bool has_float_positions; /* `indexof` is taken of an output, so no position passes 2^24 */
    bool rereads;             /* a probe that reads a scatter, and so has to write it too */
    bool keeps_rounding;      /* nothing is folded that a device might round otherwise */
    bool has_whole_gangs;     /* a SIMD form that never runs a tail */
    bool spreads_trips;       /* one whose lanes are the trips of loops, at one position */
    int lane_bits;            /* if it keeps only so many of each integer that varies; else 0 */
    int channels;             /* if each position has so many lanes, as its leaves; else 0 */
    int group_size;           /* in items, if it is a whole kernel for a GPU; else 0 */
    Block *body;
    InstrList instrs; /* all of them by id; after remove_dead_code, only those in use, in order */
} Kernel;

const char *ir_role_name(Role role);
const char *ir_type_name(IrType type);
bool ir_type_is_float(IrType type);
int ir_type_bits(IrType type);
/* The type that a leaf has when it is loaded. */
IrType ir_stored_type(Scalar scalar);

static inline Instr *arg(const Instr *instr, int index)
{
    return instr->args.items[index];
}

static inline bool has_trait(const Instr *instr, unsigned trait)
{
    return (op_info[instr->op].traits & trait) != 0;
}

/* Whether this is the constant, taken in the instruction's type. */
bool ir_is_integer(const Instr *instr, int64_t value);
bool ir_is_float(const Instr *instr, double value);
int64_t ir_signed_value(const Instr *constant);
/* Whether this adds the bias to a float index, which is its first operand. */
bool ir_is_biased(const Instr *instr);

void block_append(Block *block, Instr *instr);
/* The ARGUMENT that takes a CALL's operand, or NULL if the function has no use for that. */
const Instr *ir_argument_for(const Instr *call, int operand);
const Layout *ir_layout(const Kernel *kernel, int slot);
/* The parameter itself, or the one that it overlays. */
int ir_stream_of(const Kernel *kernel, int slot);
/* Whether no two positions can reach one element of a scatter, in any call. */
bool ir_is_owned(const Kernel *kernel, int slot);
/* Whether it has a `reduce` parameter. */
bool ir_combines(const Kernel *kernel);
/* Whether it reads or writes a leaf of a parameter, and which. */
bool ir_touches_leaf(const Instr *instr);
bool ir_writes_scatter(const Instr *instr);
/* Whether its last bits may differ between the host and a device. */
bool ir_rounds_by_target(Op op);
/* Whether the host gets the same from a call's sizes and constants, if it does for the operands. */
bool ir_is_exact_on_host(const Instr *instr);
Leaf ir_leaf(const Kernel *kernel, const Instr *instr);
bool ir_uses(const Kernel *kernel, Op op);
bool ir_uses_atomics(const Kernel *kernel);
/* For each of the `count` slots that the operation can name, whether the kernel applies it there.
 */
const bool *ir_used_slots(const Kernel *kernel, Op op, int count);
/* Of the arrays that `reader`, which is LOAD or TABLE, is applied to. */
long ir_array_bytes(const Kernel *kernel, Op reader);
/* Of the constants that are read in place. */
long ir_indexed_constant_bytes(const Kernel *kernel);
/* A copy that shares all but its list of parameters. */
Kernel with_own_parameters(const Kernel *kernel);

/* In place; numbers what is left in program order. Every rewrite ends with it. */
void remove_dead_code(Kernel *kernel);
/* Says what is malformed, or returns NULL. */
const char *ir_verify(const Kernel *kernel);

#endif
