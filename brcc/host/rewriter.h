/* What the parts of the host rewriter share. They work on raw tokens, so macros stay unexpanded:
 *
 *   cxx.c          refuses C++ beforehand
 *   kernel.c       takes the kernels out, for glue.c's functions and guard.c's assertions
 *   sequence.c     lines up the remaining tokens
 *   statement.c    walks them with declaration.c and expression.c, keeping scope.c's symbols
 *   stream.c       edits stream declarations, and call.c checks kernel calls
 *   method.c       edits `s.domain(...)` and `k.domainSize(...)`
 *   quantity.c     edits `8.92 as nm`
 *   old_dialect.c  mends what the old compilers let pass, with library.c's view of the C library
 *   macro.c        carries what a macro does to streams over to its uses
 *   print.c        prints the text with its edits, and header.c a header for callers
 */
#ifndef BRCC_HOST_REWRITER_H
#define BRCC_HOST_REWRITER_H

#include "host/host.h"
#include "syntax/outline.h"

typedef struct HostKernel {
    const Function *function;
    const char *host_name; /* its own, unless host code has that name too */
    bool is_renamed, is_static, is_declared;
    int position; /* of its first declaration, among the live tokens */
} HostKernel;

/* What becomes of one raw token. */
typedef struct Edit {
    const char *before, *replacement, *after;
    bool is_removed; /* with the space around it, so a #line must follow */
    unsigned char insertions;
    int preprocessed; /* 1 + the index of the unit's first token that comes from it, or 0 */
    HostKernel *declares;
    const SourceFile *enters; /* for the '#' of an #include */
} Edit;

typedef struct FileEdits {
    Edit *edits; /* one for each raw token */
    bool has_changes;
    const Token *include; /* the '#' that enters it */
} FileEdits;

typedef struct Sequence Sequence;

/* A variable whose type is taken from an expression, and so may be a stream's. */
typedef struct Temporary {
    const Token *name, *semicolon;
    bool has_initializer;
} Temporary;

/* Text that the compiler does not meet where it stands: a macro's body, or a skipped #if arm. */
typedef struct Aside {
    int position; /* of the token that follows it */
    Sequence *sequence;
} Aside;

/* Copies of raw tokens, opened by a ';' and closed by TOKEN_END, with their brackets paired. */
struct Sequence {
    TokenList tokens;
    LIST(Aside) asides;
    int asides_walked;

    /* For a macro's body. */
    const Token *macro_name;
    TokenRange parameters;               /* raw, with the parentheses; or NULL */
    LIST(const struct Symbol *) streams; /* those that it declares outside any block of its own */
    LIST(const Token *) inner_streams;   /* the names of all that it declares */
    LIST(Temporary) temporaries;
    bool counts_temporaries;
    bool declares;     /* anything at all, there */
    bool leaves_views; /* for the expression that it stands in to release */
};

typedef enum SymbolKind { SYMBOL_VARIABLE, SYMBOL_TYPE, SYMBOL_STREAM } SymbolKind;

typedef struct Symbol {
    SymbolKind kind;
    const Token *name;
    const Type *type; /* beneath its pointers and arrays; NULL unless certain */
    int indirection;  /* how many of those there are */
    bool is_local;
    bool holds_data; /* a stream that is known not to be an iterator */
    const Token *register_word;
    struct Symbol *shadowed, *live_shadowed;
    /* Streams that no jump may pass are numbered in order; this one's scope holds up to the last.
     */
    int number, last_in_scope;
} Symbol;

/* A goto or a label. */
typedef struct Jump {
    const Token *label;
    const Symbol *innermost_stream;
} Jump;

struct Host {
    Arena *arena;
    Diagnostics *diagnostics;
    const Unit *unit;
    const Program *program;
    Outline outline;
    const Unit *library; /* the standard headers, or NULL */
    Outline library_outline;
    const char *way_to_source;
    bool makes_header; /* of a .brh file's prototypes, in place of a translation */
    FileEdits *files;  /* by SourceFile.index */
    Map kernels;       /* to HostKernel */
    Map structs;       /* those that only host code uses, by spelling, to Type */
    Map system_names;  /* each name in a system header, to a token */

    /* The state of the walk. */
    Sequence *sequence;
    Map macro_bodies; /* to Sequence */
    Map symbols;      /* to the innermost Symbol */
    LIST(Symbol *) declared;
    int scope_depth, nesting;
    /* The streams whose declarations a jump to here must not pass, now and at the open switch. */
    const Symbol *innermost_stream, *stream_at_switch;
    LIST(Jump) gotos;
    Map labels; /* to Jump */
    int names_made, streams_declared;
    bool has_long_chain; /* an error that ends the search in expressions */
    int loose_views;     /* made since the enclosing full expression began */

    /* Names that host code declares anywhere, in scope or not, to a Symbol: a stream if any is. */
    Map members, variables, callables;
    LIST(const Token *) old_prototypes; /* the names in `T name();` */
};

/* Text that the compiler skips may be anything, so it draws no errors. */
#define HOST_ERROR(host, token, ...)                                                               \
    ((token)->is_live ? report_error((host)->diagnostics, token, __VA_ARGS__) : (void)0)

#define HOST_WARNING(host, token, ...)                                                             \
    ((token)->is_live ? report_warning((host)->diagnostics, token, __VA_ARGS__) : (void)0)

/* edit.c. These take a raw token or a sequence's copy of one. */
Edit *edit_of(const Host *host, const Token *token);
Edit *change(Host *host, const Token *token);
void replace(Host *host, const Token *token, const char *text);
void insert_before(Host *host, const Token *token, const char *text);
void insert_after(Host *host, const Token *token, const char *text);
void erase(Host *host, const Token *first, const Token *end);
/* Adds the tokens from `first` up to `end`, with spaces between them. */
void add_spelling(Text *text, const Token *first, const Token *end);

/* kernel.c */
void remove_kernels(Host *host);
/* After the walk, since guards repeat macros as they have been edited. */
void add_kernel_replacements(Host *host);

/* glue.c */
void add_glue_declarations(Text *text, const HostKernel *kernel);
void add_glue_definitions(Text *text, const HostKernel *kernel, const Token *place);
bool is_sized_gather(const Variable *parameter);
/* Whether some argument may be either a stream or host memory. */
bool takes_host_memory(const Function *function);
unsigned signature_of(Arena *arena, const Function *function);
/* "parameter 'a' of 'k' takes a stream of float" */
const char *what_fits(Arena *arena, const Function *function, const Variable *parameter);
/* What a call's macro puts before the first argument; and before one that may be host memory, which
 * a ')' then follows. That is NULL for any other. */
const char *launch_opening(Arena *arena, const Function *function);
const char *host_memory_opening(Arena *arena, const Function *function, const Variable *parameter);

/* header.c */
void add_exported_kernel(const Host *host, Text *text, const HostKernel *kernel);
/* Adds the macros that make generated headers skip what the translation declares itself. */
void add_header_claims(const Host *host, Text *text);

/* library.c. The standard header that declares a name, such as "stdio.h", or NULL. */
const char *standard_header_of(const Host *host, const char *name);

/* print.c */
void plan_includes(Host *host);
void print_edited_text(Host *host, Text *output);
/* The raw tokens from `first` up to `end`, each with the space before it. They hold no #include. */
void print_edited_tokens(Host *host, Text *output, const Token *first, const Token *end);
/* The #include that enters a file, written for the main file's folder. */
const char *include_line_for(const Host *host, const SourceFile *file);

/* guard.c */
typedef struct Guards Guards;
Guards *guards_new(Host *host);
/* Adds assertions, to follow a kernel, on the macros and names that it and earlier ones use. */
void add_kernel_guards(Guards *guards, const Function *function, Text *text);
void add_layout_guards(const Host *host, Text *text);
void add_version_guard(Text *output);

/* sequence.c */
Sequence *sequence_host_code(Host *host);
/* A closing bracket or the end of the sequence. */
bool is_closer(const Token *token);
/* The next token, or the one after the group that this one opens. */
const Token *skip(const Token *token);
/* The first of the `stops`, or the closer, that is not within a group. */
const Token *skip_to(const Token *token, const char *stops);
/* Of the innermost group that holds the token or ends with it; or NULL. */
const Token *enclosing_opener(const Token *token);
/* The first token of the postfix expression that ends with this one. */
const Token *start_of_postfix(const Token *token);
/* How many items commas separate in a group. */
int count_items(const Token *opener);

/* scope.c */
typedef struct Scope {
    int declared;
    const Symbol *innermost_stream;
} Scope;

Scope enter_scope(Host *host);
void leave_scope(Host *host, Scope scope);
Symbol *declare_symbol(Host *host, SymbolKind kind, const Token *name);
void forbid_jumps_past(Host *host, Symbol *stream);
Symbol *find_symbol(const Host *host, const Token *name);
/* Its last definition, wherever that is. */
const Macro *find_macro(const Host *host, const char *name);
/* A macro's body counts if its definition is the one that the preprocessor last took. */
bool is_compiled(const Host *host, const Token *token);
/* What a macro of one word stands for, as in `#define PRIVATE static`; else the token itself. */
const Token *meaning(const Host *host, const Token *token);
/* Whether the name occurs in a system header that the program includes. */
bool system_headers_name(const Host *host, const Token *name);
bool names_type(const Host *host, const Token *token);

/* statement.c. A walk returns the token after what it took. */
void walk_sequence(Host *host, Sequence *sequence);
const Token *walk_block(Host *host, const Token *brace);
const Token *walk_function_body(Host *host, const Token *brace);
/* Counts one more level of recursion, unless there are too many. The caller counts it off. */
bool nest(Host *host, const Token *at);

/* declaration.c */
typedef enum Context { IN_STATEMENT, IN_FOR, IN_PARAMETERS, IN_STRUCT } Context;

typedef struct Specifiers {
    const Token *first, *end;
    const Token *storage, *iter;
    const Token *body;    /* the '{' of a struct that they define */
    const char *spelling; /* of the type alone */
    const Token *name;    /* the last word of that, if no scope or macro changes its meaning */
    const Type *type;     /* NULL unless certain */
} Specifiers;

typedef struct Declarator {
    const Token *first, *name;
    const Token *parameters;        /* the '(' of a function's own */
    const Token *shape, *shape_end; /* a stream's '<' and '>' */
    const Token *initializer, *end; /* its '=', and the token after it all */
    int pointers, arrays;
    bool is_grouped; /* its last '*' is within parentheses */
} Declarator;

typedef struct Declaration {
    Context context;
    Specifiers specifiers;
    LIST(Declarator) declarators;
} Declaration;

/* A keyword of C's declarations. */
bool is_specifier_word(const Token *token);
bool starts_declaration(const Host *host, const Token *token);
const Token *walk_declaration(Host *host, const Token *first, Context context);

/* stream.c */
void rewrite_stream_declaration(Host *host, Declaration *declaration);
/* Whether streams of the two types can stand for each other. */
bool holds_same(const Host *host, const Type *a, const Type *b);

/* expression.c */
typedef struct Operand {
    Symbol *symbol; /* NULL if the tokens are anything but a name under `*`, `[]`, `()` and views */
    TokenRange tokens;
    int indirection; /* what is left of the symbol's */
} Operand;

void walk_expression(Host *host, const Token *first, const Token *end);
/* For `unsigned int4` and its kin, the one word that names the type; else NULL. */
const char *signed_vector_name(const Token *sign);
bool starts_constructor(const Host *host, const Token *token);
Operand whole_operand(const Host *host, const Token *first, const Token *end);
bool is_stream(Operand operand);
bool is_member(const Token *name);
/* By parentheses that are not a call's. */
bool is_parenthesised(TokenRange tokens);
/* `target = source` becomes `opening target, source)`. */
void rewrite_assignment(Host *host, TokenRange target, const char *opening);
/* Whether a macro may turn one of a group's items into several. */
bool may_hide_commas(const Host *host, const Token *opener);

/* method.c */
/* Rewrites the call, if the member is one of Brook's. */
void rewrite_method(Host *host, const Token *member);
/* The token after any `.domain(...)` that start here. */
const Token *skip_views(const Token *token, const Token *end);
/* Walks an expression at whose end its views are released. */
void walk_full_expression(Host *host, const Token *first, const Token *end);
/* Likewise for each of several, between commas or semicolons or in an initialiser's braces. */
void walk_full_expressions(Host *host, const Token *first, const Token *end, const char *separator);

/* quantity.c. Takes any `as`. */
void rewrite_quantity(Host *host, const Token *as);
/* After the walk: refuses the quantities of host code that only the expansion of macros makes. */
void check_expanded_quantities(Host *host);

/* old_dialect.c */
/* Puts `int` before a declarator's name that has no type, and tells whether this is one. */
bool mend_implicit_int(Host *host, const Token *name);
/* `static_cast<T>(x)` and its kin. */
void mend_cast(Host *host, const Token *keyword);
/* `(fixed)(unsigned char)n`. Takes the name of a type. */
void mend_fixed_cast(Host *host, const Token *type);
void note_prototype(Host *host, const Declarator *function);
/* The macros of <brook/brook.h>, which brcc reads only if the program includes it. */
bool is_stream_function(const Token *name);
void consider_stream_functions(Guess *guess);
/* The names of Brook's types that the program declares for itself. */
StringList taken_type_names(const Host *host);
/* Includes Brook's header, but leaves the program the names that it has taken. */
void include_runtime(const Host *host, Text *text);
/* As C++ does, emits the source's plain `inline` functions. */
void emit_inline_functions(const Host *host, Text *output);
/* After the walk: adds the headers that are missing, and defuses the prototypes that clash. */
void mend_library_use(Host *host);

/* macro.c */
void walk_macro_body(Host *host, Sequence *body);
/* For each declaration in a macro's body, which `end` follows. */
void note_macro_declaration(Host *host, const Declaration *declaration, const Token *end);
void follow_macro_use(Host *host, Sequence *body, const Token *use);

/* call.c */
void rewrite_kernel_use(Host *host, const HostKernel *kernel, const Token *name);
/* For a name that is no kernel's, and that host code has not declared so far. */
void check_unknown_name(Host *host, const Token *name);
/* Checks the operator in a call of a scan or an indexed operation. */
void check_operator(Host *host, const Token *operation);
/* Makes each argument of a call fit to be an argument of a macro. */
void shield_arguments(Host *host, const Token *opener);

#endif
