/* What the files of the lowering share. */
#ifndef BRCC_LOWER_LOWERING_H
#define BRCC_LOWER_LOWERING_H

#include "base/map.h"
#include "ir/builder.h"
#include "lower/lower.h"

/* The leaves of a value, as many as its type has. */
typedef Instr **Value;

enum { NO_SLOT = -1, NO_STREAM = -1, NO_ARRAY = -1 };

typedef enum Storage {
    STORAGE_NONE,     /* not declared yet */
    STORAGE_SLOTS,    /* each leaf is tracked as an IR value */
    STORAGE_ARRAYS,   /* too large for that, and indexed at run time */
    STORAGE_MEMBER,   /* likewise, but it is a constant parameter, and is read where it lies */
    STORAGE_STREAM,   /* a gather or a scatter */
    STORAGE_OVERLAYS, /* one whose elements hold long arrays */
    STORAGE_ALIAS,    /* it stands for a place in memory */
} Storage;

typedef struct Place Place;

/* Where a variable of one call lives. */
typedef struct Home {
    Storage storage;
    const Type *type;
    int first_slot, slot_count; /* a vout's last slot counts its pushes */
    int arrays[IR_TYPE_COUNT];  /* for each type of leaf; all are indexed by leaf number */
    int stream;                 /* the kernel's parameter that it stands for, or came from */
    const Place *alias;
    bool is_fixed;   /* nothing changes it once it has its value */
    bool is_hoisted; /* declared before its switch, to outlast its own case */
    bool is_watched;
    int copy; /* among the kernel's watched variables */
} Home;

typedef struct Loop {
    Instr *instr;
    LIST(int) slots; /* those that it carries, then those that only its exits set */
    int broke;
} Loop;

/* One call. Jumps are flags in slots, and what follows a jump runs while they are clear. */
typedef struct Frame {
    const Function *function;
    Home *homes; /* by variable index */
    Home result;
    int returned, broke, continued;
    Loop *loop; /* the innermost */
} Frame;

typedef struct Slot {
    Instr *value;
    Instr *arms[2]; /* while a branch is merged */
} Slot;

typedef struct Change {
    int slot;
    Instr *value;
} Change;

typedef LIST(Change) ChangeList;

/* A value that a probe keeps for its element. */
typedef struct Cell {
    int array;
} Cell;

typedef struct Reporter {
    Cell last, failed; /* the place of its last entry, and the note of its first failure */
    bool can_fail;     /* an assert has been lowered */
} Reporter;

typedef struct Findings {
    Cell note, bits;  /* the finding */
    Cell nan_note;    /* where the element first computed a NaN */
    Cell read_nan;    /* whether it was given one */
    int lane_choices; /* how many `?:` on vectors are open, which compute lanes that they drop */
} Findings;

typedef struct Watch {
    bool is_on;
    Map copies; /* by name, type and stream, to the index of a watched variable */
    Map names;  /* of the copies, to how many others wanted the same */
    LIST(Home) in_scope;
    LIST(int) declared; /* the copies that inner scopes have taken over */
} Watch;

/* The function of a sub-kernel, for calls whose parameters have homes like these. */
typedef struct Instance {
    Instr *function;
    const Home *homes;
    bool drops_lanes; /* see `lane_choices` */
} Instance;

typedef enum Inlining {
    INLINING_ALWAYS,
    INLINING_FOR_RUNS, /* only a call whose arguments follow the position, as a stencil's do */
    INLINING_NEVER,    /* unless a call cannot be made otherwise */
} Inlining;

/* What is known of a sub-kernel that the kernel can reach. */
typedef struct Callee {
    long sites,
        weight; /* the calls in the source that it can reach, and the size of an inlined one */
    bool asks_indexof;
    Inlining inlining;
    LIST(Instance) instances;
} Callee;

typedef struct Lowering {
    Arena *arena;
    Diagnostics *diagnostics;
    Builder *builder;
    Kernel *kernel;
    Variant variant;
    Frame *frame;
    LIST(Slot) slots;
    ChangeList undo_log;
    Map globals;          /* by name, to Home */
    Map callees;          /* by name, to Callee */
    InstrList open_reads; /* elements of scatters that have been read, and not yet written */
    int depth;            /* of statements and expressions, through calls */
    long steps;
    bool has_failed;
    bool has_large_copies; /* in arrays, though no computed index needs that */
    Reporter reporter;
    Findings checker;
    Watch watch;
} Lowering;

/* lower.c */
/* Counts work against the limits. False once one is passed; the caller then builds nothing. */
bool spend(Lowering *lowering, int steps);
#define FAIL_AT(lowering, token, ...)                                                              \
    ((lowering)->has_failed = true, report_error((lowering)->diagnostics, token, __VA_ARGS__))

/* signature.c: the kernel, without a body yet. */
Kernel *declare_kernel(Arena *arena, Origin origin, Variant variant);

/* call.c */
Frame new_frame(Lowering *lowering, const Function *function);
/* Lowers the body, once the parameters are bound. */
void run_frame(Lowering *lowering, Frame *frame);
/* Returns where its result is. */
Place lower_call(Lowering *lowering, const Expr *call);
bool is_copied_out(const Variable *parameter);

/* weight.c: fills in `callees`. */
void choose_functions(Lowering *lowering, const Function *kernel);

/* function.c: in place of run_frame. Returns false, having built nothing, if the call is to be
 * inlined. */
bool call_function(Lowering *lowering, Frame *frame);

/* push.c */
Home home_for_vout(Lowering *lowering, const Variable *parameter);
Instr *push_count(const Lowering *lowering, const Home *vout);
Value lower_push(Lowering *lowering, const Expr *push);

/* slots.c: the current value of each leaf of each variable, through branches. */
typedef struct Branch {
    Instr *instr;
    int slot_count, log_length;
    ChangeList changes[2];
} Branch;

int new_slot(Lowering *lowering, Instr *value);
Instr *get_slot(const Lowering *lowering, int slot);
void set_slot(Lowering *lowering, int slot, Instr *value);
Branch open_branch(Lowering *lowering, Instr *condition);
/* Optional; ends the first arm. */
void open_else(Lowering *lowering, Branch *branch);
void close_branch(Lowering *lowering, Branch *branch);

/* place.c: variables, and the parts of them that can be read and assigned. */
struct Place {
    Home root;
    Instr *element;     /* of a gather or scatter */
    Instr *is_in_range; /* of a scatter */
    const Type *type;
    int first_leaf;
    bool is_swizzled;
    unsigned char lanes[MAX_WIDTH];
    Instr *shift;     /* further leaves to skip, known at run time; or NULL */
    int shift_unit;   /* in a parameter's memory, it counts so many bytes instead */
    LIST(int) shifts; /* all that `shift` can be, unless the root is in memory */
};

/* Up to this size, a computed index picks among a variable's leaves with selects. */
enum { MAX_SELECTED_LEAVES = 16 };

bool is_in_memory(const Home *home);
Home home_for_slots(Lowering *lowering, const Type *type, Value value);
/* Without a value the variable starts as zeros. */
Home home_for_variable(Lowering *lowering, const Variable *variable, Value value);
Place whole_place(const Home *home);
Place temporary(Lowering *lowering, const Type *type, Value value);
Place lower_place(Lowering *lowering, const Expr *expr);
/* Narrows an array to one element, or a vector to one lane. The index is in range. */
void pick_element(Lowering *lowering, Place *place, Instr *index);
/* Its shift in a parameter's memory, counted in leaves of a size. */
Instr *shift_in(Builder *builder, const Place *place, int size);
/* The number in the root of the place's leaf `index`, before any shift. */
int leaf_of(const Place *place, int index);
Instr *is_shifted_by(Builder *builder, const Place *place, int shift);
/* False in the forms that run before a kernel, and so must change nothing. */
bool writes_scatters(const Lowering *lowering);
/* Keeps `open_reads`. What lies between a read and a write may have to become one atomic step. */
void track_update(Lowering *lowering, const Place *place, bool is_read);
Value read_place(Lowering *lowering, const Place *place);
Value read_home(Lowering *lowering, const Home *home);
void write_place(Lowering *lowering, const Place *place, Value value);

/* array.c: variables in STORAGE_ARRAYS and STORAGE_MEMBER. */
Home home_for_arrays(Lowering *lowering, const Variable *variable, Value value);
Instr *load_from_array(Lowering *lowering, const Place *place, int leaf);
void store_to_array(Lowering *lowering, const Home *home, int leaf, Instr *shift, Instr *value);

/* large.c */
bool is_large(const Origin *origin, const Type *type);
bool is_overlaid(const Origin *origin, const Variable *parameter);

static inline bool stays_in_memory(const Lowering *lowering, const Type *type)
{
    return is_large(lowering->kernel->origin, type);
}

/* Takes two places of one type apart alike, with loops over their long arrays. */
typedef void PartVisitor(Lowering *lowering, const Place *a, const Place *b);
void visit_parts(Lowering *lowering, const Place *a, const Place *b, PartVisitor *visit);
void copy_place(Lowering *lowering, const Place *target, const Place *source);
void store_expr(Lowering *lowering, const Place *target, const Expr *source);
Home home_for_alias(Lowering *lowering, const Place *place);
/* For a variable that starts with the source's value. */
Home home_for_copy(Lowering *lowering, const Variable *variable, const Place *source);
/* For a value without a name. It starts as zeros. */
Home home_for_result(Lowering *lowering, const Type *type);

/* overlay.c */
typedef struct Address {
    int slot, part;
    Instr *element;
} Address;

/* Of a leaf of a gather or scatter, whether that is overlaid or not. */
Address address_of(Lowering *lowering, const Place *place, int leaf);
/* The search for updates goes leaf by leaf, and to it all numbers of an overlay are one leaf. */
bool overlays_hide_updates(const Kernel *kernel);
/* Of an overlaid input or output. */
Place own_element(Lowering *lowering, const Variable *parameter);

/* statement.c */
void lower_statement(Lowering *lowering, const Stmt *stmt);

/* expression.c */
Value new_value(Lowering *lowering, const Type *type);
Value zero_value(Lowering *lowering, const Type *type);
Value convert_value(Lowering *lowering, Value value, const Type *from, const Type *to);
Value lower_expr(Lowering *lowering, const Expr *expr);
/* The same, for a value that goes into a variable. */
Value lower_stored(Lowering *lowering, const Expr *expr);
/* The same, for one whose value is not used. */
void lower_effects(Lowering *lowering, const Expr *expr);
/* Where the value of an expression is that is no part of a variable. */
Place lower_temporary(Lowering *lowering, const Expr *expr);
/* This element's position in a `<>` parameter. */
Instr *position_in(Lowering *lowering, int stream, int dimension);
/* True if any lane is. */
Instr *lower_condition(Lowering *lowering, const Expr *expr);

/* builtin.c */
Value lower_builtin(Lowering *lowering, const Expr *expr);

/* atomic.c: `op` is the one for floats. */
Value lower_atomic(Lowering *lowering, const Expr *call, Op op);

/* note.c */
/* Returns its number. */
Instr *add_note(Lowering *lowering, Note note);
/* The i64 that carries a number to the host; zero for NULL. */
Instr *note_bits(Builder *builder, Instr *value);
/* The slot of one of the parameters that a probe adds. */
int probe_parameter(const Lowering *lowering, int index);
Cell new_cell(Lowering *lowering, Instr *value);
Instr *get_cell(Lowering *lowering, Cell cell);
void set_cell(Lowering *lowering, Cell cell, Instr *value);
Instr *cell_is_zero(Lowering *lowering, Cell cell);

/* report.c */
void start_reporter(Lowering *lowering);
void finish_reporter(Lowering *lowering);
Value lower_printf(Lowering *lowering, const Expr *call);
Value lower_assert(Lowering *lowering, const Expr *call);
Instr *has_failed_assertion(Lowering *lowering);
/* In a scout, asserts that the index of a gather or scatter has skipped no element. */
void scout_element(Lowering *lowering, const Expr *at, const Place *place);

/* value_checks.c */
void start_checker(Lowering *lowering);
void finish_checker(Lowering *lowering);
void vet_stream_index(Lowering *lowering, const Expr *at, int stream, int dimension, Instr *index,
                      Scalar scalar);
void vet_array_index(Lowering *lowering, const Expr *at, int length, Instr *index, Scalar scalar);
/* Takes any binary operator. */
void vet_division(Lowering *lowering, const Expr *at, Scalar scalar, Instr *a, Instr *b);
/* These follow NaNs: in from a stream or constant, into a variable, and out to a stream. */
void trace_read(Lowering *lowering, Value value, int leaves);
void trace_computed(Lowering *lowering, const Token *at, Value value, int leaves);
void vet_result(Lowering *lowering, Value value, int leaves);

/* watch.c: these build nothing unless the watch is on. */
enum { MAX_WATCHED_LEAVES = 64 };

typedef struct WatchScope {
    int in_scope, declared;
} WatchScope;

WatchScope open_watch_scope(const Lowering *lowering);
void close_watch_scope(Lowering *lowering, WatchScope scope, const Token *start);
void watch_statement(Lowering *lowering, const Stmt *stmt);
void watch_variable(Lowering *lowering, const Variable *variable, Home *home);
void show_leaf(Lowering *lowering, const Home *home, int leaf);

#endif
