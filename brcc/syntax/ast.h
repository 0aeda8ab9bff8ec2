/* The syntax tree of kernel code. The parser builds it; the checker fills in the fields marked
 * "checked" and makes every conversion explicit. */
#ifndef BRCC_SYNTAX_AST_H
#define BRCC_SYNTAX_AST_H

#include <stdint.h>

#include "source/token.h"
#include "syntax/type.h"

typedef struct Expr Expr;
typedef struct Stmt Stmt;
typedef struct Function Function;
typedef struct Variable Variable;
typedef struct TypeSpec TypeSpec;

typedef LIST(Expr *) ExprList;
typedef LIST(Stmt *) StmtList;
typedef LIST(Variable *) VariableList;

typedef enum Operator {
    OPERATOR_NONE,
#define OPERATOR(name, spelling) OPERATOR_##name,
#include "syntax/operators.def"
} Operator;

typedef enum ExprKind {
    EXPR_LITERAL,     /* becomes EXPR_INTEGER or EXPR_FLOATING */
    EXPR_NAME,        /* checked: variable */
    EXPR_UNARY,       /* op a */
    EXPR_BINARY,      /* a op b */
    EXPR_ASSIGN,      /* a op= b; checked: operation_type */
    EXPR_POSTFIX,     /* a++ and a--: an assignment whose value is the old one */
    EXPR_CONDITIONAL, /* a ? b : c */
    EXPR_COMMA,
    EXPR_CAST,        /* (spec)a; becomes EXPR_CONVERT */
    EXPR_CONSTRUCTOR, /* spec(operands); checked: the operands' leaves, in order */
    EXPR_BRACES,      /* {operands}; becomes EXPR_CONSTRUCTOR */
    EXPR_DESIGNATED,  /* .token = a, or [b] = a, within braces */
    EXPR_CALL,        /* checked: callee, or becomes EXPR_BUILTIN */
    EXPR_MEMBER,      /* a.token; checked: field, or becomes EXPR_SWIZZLE */
    EXPR_INDEX,       /* a[b], or becomes EXPR_ELEMENT */
    EXPR_INDEXOF,     /* checked: variable */
    EXPR_SIZEOF,      /* of spec or of a; becomes EXPR_INTEGER */

    /* Made by the checker. */
    EXPR_INTEGER,
    EXPR_FLOATING,
    EXPR_ZERO,    /* of any type */
    EXPR_CONVERT, /* a, to this node's type; of a literal, `op` is the operator that takes it */
    EXPR_SWIZZLE, /* lanes of a */
    EXPR_ELEMENT, /* of a gather or scatter `variable`; the operands' lanes index it, x first */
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
    TypeSpec *spec;
    int depth; /* of the tree below it */

    /* checked */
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

/* Anything with a declarator: a variable, parameter, field, enumerator or typedef. */
struct Variable {
    VariableKind kind;
    const Token *name;
    TypeSpec *spec;
    const Token *pointer; /* its '*', which is an error */
    const Token *stream;  /* its '<' */
    ExprList dimensions;  /* slowest first; NULL for "[]" */
    Expr *initializer;    /* for a vout, the bound in its brackets */

    /* checked */
    const Type *type; /* for a stream, of one element */
    bool is_const, is_assigned;
    bool has_computed_index; /* some use picks a part of it at run time */
    int rank;                /* gather, scatter */
    int extents[MAX_RANK];   /* x first, of a gather that gives every size; else zeros */
    int max_pushes;          /* vout; 0 for no bound */
    int index;               /* among its function's variables; parameters come first */
};

typedef enum TypeSpecKind { SPEC_WORDS, SPEC_NAME, SPEC_STRUCT, SPEC_ENUM } TypeSpecKind;

struct TypeSpec {
    TypeSpecKind kind;
    TokenRange words; /* "unsigned int", a type's name, or the keyword struct or enum */
    const Token *tag;
    bool has_body;
    VariableList members;
    bool is_const, is_static, is_typedef;

    const Type *type; /* checked */
};

typedef enum StmtKind {
    STMT_BLOCK,
    STMT_DECLARATION,
    STMT_EXPRESSION,
    STMT_IF,
    STMT_FOR, /* while loops too */
    STMT_DO,
    STMT_SWITCH,
    STMT_CASE, /* a label, with no expr for default; it stands directly in its switch's block */
    STMT_BREAK,
    STMT_CONTINUE,
    STMT_RETURN,
} StmtKind;

struct Stmt {
    StmtKind kind;
    const Token *token;
    Expr *expr; /* the condition or value; may be absent */
    Expr *step;
    Stmt *init, *body, *otherwise;
    StmtList statements;
    TypeSpec *spec;
    VariableList variables;

    /* checked: the part of its function's `assigned` that a loop holds */
    int first_assigned, end_assigned;
};

struct Function {
    const Token *name;
    TokenRange tokens; /* from its first specifier to its '}' or ';' */
    bool is_reduction, is_static;
    TypeSpec *result_spec;
    VariableList parameters;
    Stmt *body; /* NULL for a prototype */

    /* checked */
    const Type *result;
    Function *definition; /* the one of this name that has a body, if any */
    int variable_count;
    VariableList assigned;    /* the target of each assignment, in source order */
    ExprList calls;           /* of other kernels */
    bool is_faulty;           /* its signature is not to be trusted */
    bool is_operator;         /* of streamScatterOp or streamGatherOp, in this file */
    const char *not_callable; /* why the host cannot call it, or NULL: "it returns a value" */
};

/* The first `length` bytes of the text name the operator; OPERATOR_NONE if they do not. */
Operator operator_named(const char *text, size_t length);
const char *operator_spelling(Operator op);
bool operator_compares(Operator op);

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

/* Absent operands are NULL. */
Expr *expr_new(Arena *arena, ExprKind kind, const Token *token, Expr *a, Expr *b);
void expr_add_operand(Arena *arena, Expr *expr, Expr *added);

static inline Expr *operand(const Expr *expr, int index)
{
    return expr->operands.items[index];
}

#endif
