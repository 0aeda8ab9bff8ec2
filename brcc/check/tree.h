/* Kernel code as the checker understood it: every name is resolved, every expression has a type,
 * and every conversion is explicit. Lowering reads only this tree. */
#ifndef BRCC_CHECK_TREE_H
#define BRCC_CHECK_TREE_H

#include <stdint.h>

#include "syntax/node.h"
#include "syntax/type.h"

typedef struct Expr Expr;
typedef struct Stmt Stmt;
typedef struct Function Function;
typedef struct Variable Variable;

typedef LIST(Expr *) ExprList;
typedef LIST(Stmt *) StmtList;
typedef LIST(Variable *) VariableList;

typedef enum ExprKind {
    EXPR_INTEGER,
    EXPR_FLOATING,
    EXPR_NAME,        /* variable */
    EXPR_UNARY,       /* op a */
    EXPR_BINARY,      /* a op b */
    EXPR_ASSIGN,      /* a op= b, computed in operation_type */
    EXPR_POSTFIX,     /* an assignment whose value is the old one */
    EXPR_CONDITIONAL, /* a ? b : c */
    EXPR_COMMA,
    EXPR_CONSTRUCTOR, /* the operands' leaves, in order */
    EXPR_CALL,        /* callee */
    EXPR_MEMBER,      /* field of a */
    EXPR_INDEX,       /* a[b], of an array or a vector */
    EXPR_INDEXOF,     /* variable */
    EXPR_ZERO,        /* of any type */
    EXPR_CONVERT,     /* a, to this node's type; of a literal, `op` is the operator that takes it */
    EXPR_SWIZZLE,     /* lanes of a */
    EXPR_ELEMENT,     /* of a gather or scatter `variable`; the operands' lanes index it, x first */
    EXPR_BUILTIN,
    EXPR_INSTANCE,
    EXPR_PUSH,   /* variable */
    EXPR_PRINTF, /* pieces: one for each operand, and one for the end */
    EXPR_ASSERT, /* failure */
} ExprKind;

/* Parts of a format for the C library: text without conversions, and the conversion after it. */
typedef struct FormatPiece {
    const char *text, *number;
} FormatPiece;

struct Expr {
    ExprKind kind;
    const Token *token;
    Operator op;
    ExprList operands;
    const Type *type;
    bool is_literal; /* made only of integer literals */
    union {
        uint64_t integer;
        double floating;
        Variable *variable;
        Function *callee;
        const struct Builtin *builtin;
        const Field *field;
        const FormatPiece *pieces;
        const char *failure; /* a format without conversions */
        const Type *operation_type;
        unsigned char lanes[MAX_WIDTH];
    };
};

typedef enum VariableKind {
    VARIABLE_LOCAL,
    VARIABLE_GLOBAL, /* a file-scope const or an enumerator */
    VARIABLE_TYPEDEF,
    PARAMETER_CONSTANT, /* T k */
    PARAMETER_INPUT,    /* T a<> */
    PARAMETER_ITERATOR, /* iter T p<> */
    PARAMETER_OUTPUT,   /* out T o<> */
    PARAMETER_GATHER,   /* T g[][] */
    PARAMETER_SCATTER,  /* out T s[] */
    PARAMETER_VOUT,     /* vout[n] T v<> */
    PARAMETER_REDUCE,   /* reduce T r<> */
} VariableKind;

/* Anything with a name: a variable, parameter, enumerator or typedef. */
struct Variable {
    VariableKind kind;
    const Token *name;
    const Type *type; /* for a stream, of one element */
    Expr *initializer;
    bool is_const, is_assigned, is_enumerator;
    bool is_pointer;         /* which the host's names may be, as long as no kernel uses them */
    bool has_computed_index; /* some use picks a part of it at run time */
    int rank;                /* gather, scatter */
    int extents[MAX_RANK];   /* x first, of a gather that gives every size; else zeros */
    int max_pushes;          /* vout; 0 for no bound */
    int index;               /* among its function's variables; parameters come first */
};

struct Stmt {
    StmtKind kind;
    const Token *token;
    Expr *expr; /* the condition or value; may be absent */
    Expr *step;
    Stmt *init, *body, *otherwise;
    StmtList statements;
    VariableList variables;
    int first_assigned, end_assigned; /* the part of its function's `assigned` that a loop holds */
};

struct Function {
    const Token *name;
    TokenRange tokens; /* from its first specifier to its '}' or ';' */
    bool is_reduction, is_static;
    const Type *result;
    VariableList parameters;
    Stmt *body;               /* NULL for a prototype */
    const FunctionNode *node; /* as it was written */
    Function *definition;     /* the one of this name that has a body, if any */
    int variable_count;
    VariableList assigned;    /* the target of each assignment, in source order */
    ExprList calls;           /* of other kernels */
    int sites;                /* the calls of it, in the whole file */
    bool is_faulty;           /* its signature is not to be trusted */
    bool is_operator;         /* of streamScatterOp or streamGatherOp, in this file */
    const char *not_callable; /* why the host cannot call it, or NULL: "it returns a value" */
};

bool variable_is_parameter(const Variable *variable);
/* A parameter that has one element for each invocation. */
bool variable_is_stream(const Variable *variable);
/* A gather or a scatter. */
bool variable_is_indexed(const Variable *variable);
/* A parameter's kind in one word, such as "gather". */
const char *role_name(VariableKind kind);

/* A definition that the host can call, and so one that gets code of its own. */
static inline bool is_entry_point(const Function *function)
{
    return function->body && !function->not_callable;
}

/* It has no operands yet. */
Expr *expr_new(Arena *arena, ExprKind kind, const Token *token, const Type *type);

static inline Expr *operand(const Expr *expr, int index)
{
    return expr->operands.items[index];
}

#endif
