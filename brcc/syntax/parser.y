/* The grammar of kernels, and of the types and constants that they use. Actions only build nodes. */
%require "3.8"
%define api.pure full
%define api.prefix {brook_}
%define api.token.prefix {T_}
%define api.value.type union
%define parse.error custom
%define parse.lac full
%param {Reader *reader}
%expect 0

%code requires {
#include "syntax/reader.h"
}

%code {
#include "syntax/si.h"

/* With these limits, the stages that walk the tree cannot run out of stack. */
#define YYMAXDEPTH 4000
enum { MAX_EXPRESSION_DEPTH = 2000 };

#define ADD(list, item) LIST_ADD(reader->arena, list, item)

static int brook_lex(BROOK_STYPE *value, Reader *reader)
{
    return reader_next(reader, &value->T_NAME);
}

static void brook_error(Reader *reader, const char *message)
{
    (void)message; /* only ever about the parser's full stack */
    report_error(reader->diagnostics, reader->current, "this is nested too deeply");
}

static Expr *node(Reader *reader, ExprKind kind, const Token *token, Expr *a, Expr *b)
{
    Expr *expr = expr_new(reader->arena, kind, token, a, b);
    if (expr->depth > MAX_EXPRESSION_DEPTH && !reader->has_errors) {
        report_error(reader->diagnostics, token, "an expression may be %d operations deep at most",
                     MAX_EXPRESSION_DEPTH);
        reader->has_errors = true;
    }
    return expr;
}

static Expr *list_node(Reader *reader, ExprKind kind, const Token *token, ExprList operands)
{
    Expr *expr = node(reader, kind, token, NULL, NULL);
    FOR_EACH (item, operands)
        expr_add_operand(reader->arena, expr, *item);
    return expr;
}

static Expr *typed(Expr *expr, TypeSpec *spec)
{
    expr->spec = spec;
    return expr;
}

/* The operator of an assignment is its token less the last character. */
static Expr *operation(Reader *reader, ExprKind kind, const Token *token, Expr *a, Expr *b)
{
    Expr *expr = node(reader, kind, token, a, b);
    bool assigns = kind == EXPR_ASSIGN || kind == EXPR_POSTFIX;
    expr->op = operator_named(token->text, strlen(token->text) - assigns);
    return expr;
}

static Expr *binary(Reader *reader, Expr *a, const Token *token, Expr *b)
{
    return operation(reader, EXPR_BINARY, token, a, b);
}

static Expr *step(Reader *reader, ExprKind kind, const Token *token, Expr *target)
{
    Expr *one = node(reader, EXPR_INTEGER, token, NULL, NULL);
    one->integer = 1;
    one->type = scalar_type(SCALAR_INT);
    return operation(reader, kind, token, target, one);
}

static Expr *literal(Reader *reader, const Token *place, const char *text)
{
    Token *token = arena_copy(reader->arena, place, sizeof *place);
    token->kind = TOKEN_NUMBER;
    token->text = text;
    return node(reader, EXPR_LITERAL, token, NULL, NULL);
}

static Expr *with_constant(Reader *reader, Expr *a, Operator op, const Token *place, long double b)
{
    Expr *constant = literal(reader, place, si_literal(reader->arena, b));
    Expr *expr = node(reader, EXPR_BINARY, place, a, constant);
    expr->op = op;
    return expr;
}

/* A number becomes the literal that it is in host code, and anything else a product. */
static Expr *in_base_units(Reader *reader, Expr *value, const Token *symbol)
{
    SiUnit unit = si_unit(reader->arena, symbol->text);
    bool is_negative = value->kind == EXPR_UNARY && value->op == OPERATOR_SUBTRACT;
    const Token *number = is_negative ? operand(value, 0)->token : value->token;
    const char *scaled = number->kind == TOKEN_NUMBER
                             ? si_scaled_literal(reader->arena, unit, number->text, is_negative)
                             : NULL;
    if (scaled)
        return literal(reader, number, scaled);
    value = with_constant(reader, value, OPERATOR_MULTIPLY, symbol, unit.factor);
    return unit.zero == 0 ? value : with_constant(reader, value, OPERATOR_ADD, symbol, unit.zero);
}

static bool is_signed_number(const Expr *expr)
{
    if (expr->kind == EXPR_UNARY && (expr->op == OPERATOR_ADD || expr->op == OPERATOR_SUBTRACT))
        expr = operand(expr, 0);
    return expr->kind == EXPR_LITERAL;
}

/* A number, its sign and its unit are one literal, as in host code, so casts apply to the whole. */
static Expr *quantity(Reader *reader, Expr *value, const Token *symbol)
{
    Expr **inner = &value;
    while (reader->unit_follows_number && (*inner)->operands.count && !is_signed_number(*inner))
        inner = &(*inner)->operands.items[0];
    *inner = in_base_units(reader, *inner, symbol);
    return value;
}

static Stmt *statement(Reader *reader, StmtKind kind, const Token *token, Expr *expr, Stmt *body)
{
    Stmt *stmt = NEW(reader->arena, Stmt);
    *stmt = (Stmt){.kind = kind, .token = token, .expr = expr, .body = body};
    return stmt;
}

static TypeSpec *type_spec(Reader *reader, TypeSpecKind kind, const Token *word, const Token *tag)
{
    TypeSpec *spec = NEW(reader->arena, TypeSpec);
    *spec = (TypeSpec){.kind = kind, .words = {word, word}, .tag = tag};
    return spec;
}

static TypeSpec *with_members(TypeSpec *spec, VariableList members)
{
    spec->has_body = true;
    spec->members = members;
    return spec;
}

static TypeSpec *qualified(TypeSpec *spec, const Token *qualifier)
{
    spec->is_const |= token_is(qualifier, "const");
    spec->is_static |= token_is(qualifier, "static");
    spec->is_typedef |= token_is(qualifier, "typedef");
    return spec;
}

static Variable *variable(Reader *reader, const Token *name)
{
    Variable *declared = NEW(reader->arena, Variable);
    declared->name = name;
    return declared;
}

static Stmt *declare(Reader *reader, Stmt *declaration, Variable *declared)
{
    declared->spec = declaration->spec;
    reader_declare(reader, declared->name, declared->spec->is_typedef);
    ADD(declaration->variables, declared);
    return declaration;
}

static Variable *in_role(Variable *parameter, VariableKind kind)
{
    parameter->kind = kind;
    return parameter;
}
}

%token END 0 "the end"
%token START_KERNEL START_DECLARATION STRAY UNSUPPORTED
%token <const Token *>
    NAME "name" TYPE_NAME "type" TYPE_WORD LITERAL "literal" QUALIFIER STREAM_MARK
    KERNEL REDUCE OUT ITER VOUT STRUCT ENUM SIZEOF INDEXOF AS_UNIT
    IF ELSE FOR WHILE "'while'" DO SWITCH CASE DEFAULT BREAK CONTINUE RETURN
    STEP SHIFT ORDER EQUALITY AND OR UPDATE
    '+' '-' '*' '/' '%' '&' '|' '^' '<' '>' '!' '~' '=' '?' ',' '(' '[' '{' ';'

%type <const Token *> identifier optional_identifier prefix_operator
%type <Function *> kernel_words signature
%type <TypeSpec *> specifiers qualified_type type type_words constructed_type
%type <Variable *> declarator parameter plain_parameter enumerator
%type <VariableList> parameters parameter_list fields enumerators
%type <Stmt *> declaration declarators declaration_start initialized_declarators
%type <Stmt *> block statement for_start
%type <StmtList> statements
%type <Expr *> expression optional_expression assignment conditional binary quantity cast unary postfix
%type <Expr *> primary initializer braces braces_item
%type <ExprList> arguments argument_list braces_items

%precedence THEN
%precedence ELSE
%left OR
%left AND
%left '|'
%left '^'
%left '&'
%left EQUALITY
%left '<' '>' ORDER
%left SHIFT
%left '+' '-'
%left '*' '/' '%'

%%

unit
    : START_KERNEL signature ';'
    | START_KERNEL signature block              { $2->body = $3; }
    | START_DECLARATION declaration             { reader->declaration = $2; }
    ;

/* Kernels */

signature
    : kernel_words specifiers identifier '(' parameters ')'
        {
            $$ = reader->function = $1;
            $$->is_static |= $2->is_static;
            $$->result_spec = $2;
            $$->name = $3;
            $$->parameters = $5;
        }
    ;

kernel_words
    : KERNEL                                    { $$ = NEW(reader->arena, Function); }
    | REDUCE                                    { $$ = NEW(reader->arena, Function);
                                                  $$->is_reduction = true; }
    | KERNEL REDUCE                             { $$ = NEW(reader->arena, Function);
                                                  $$->is_reduction = true; }
    | QUALIFIER kernel_words                    { $$ = $2; $$->is_static = true; }
    ;

parameters
    : %empty                                    { $$ = (VariableList){0}; }
    | TYPE_WORD                                 { $$ = (VariableList){0};
                                                  if (!token_is($1, "void"))
                                                      report_error(reader->diagnostics, $1,
                                                                   "a parameter needs a name"); }
    | parameter_list
    ;

parameter_list
    : parameter                                 { $$ = (VariableList){0}; ADD($$, $1); }
    | parameter_list ',' parameter              { $$ = $1; ADD($$, $3); }
    ;

parameter
    : plain_parameter                           { $$ = in_role($1, PARAMETER_CONSTANT); }
    | OUT plain_parameter                       { $$ = in_role($2, PARAMETER_OUTPUT); }
    | ITER plain_parameter                      { $$ = in_role($2, PARAMETER_ITERATOR); }
    | REDUCE plain_parameter                    { $$ = in_role($2, PARAMETER_REDUCE); }
    | VOUT plain_parameter                      { $$ = in_role($2, PARAMETER_VOUT); }
    | VOUT '[' optional_expression ']' plain_parameter
                                                { $$ = in_role($5, PARAMETER_VOUT);
                                                  $$->initializer = $3; }
    ;

plain_parameter
    : specifiers declarator                     { $$ = $2; $$->spec = $1;
                                                  reader_declare(reader, $$->name, false); }
    | plain_parameter STREAM_MARK               { $$ = $1; $$->stream = $2; }
    ;

/* Types */

specifiers
    : qualified_type
    | specifiers QUALIFIER                      { $$ = qualified($1, $2); }
    ;

qualified_type
    : type
    | QUALIFIER qualified_type                  { $$ = qualified($2, $1); }
    ;

type
    : type_words
    | TYPE_NAME                                 { $$ = type_spec(reader, SPEC_NAME, $1, NULL); }
    | STRUCT identifier                         { $$ = type_spec(reader, SPEC_STRUCT, $1, $2); }
    | ENUM identifier                           { $$ = type_spec(reader, SPEC_ENUM, $1, $2); }
    | STRUCT optional_identifier '{' fields '}'
        { $$ = with_members(type_spec(reader, SPEC_STRUCT, $1, $2), $4); }
    | ENUM optional_identifier '{' enumerators optional_comma '}'
        { $$ = with_members(type_spec(reader, SPEC_ENUM, $1, $2), $4); }
    ;

type_words
    : TYPE_WORD                                 { $$ = type_spec(reader, SPEC_WORDS, $1, NULL); }
    | type_words TYPE_WORD                      { $$ = $1; $$->words.last = $2; }
    ;

fields
    : %empty                                    { $$ = (VariableList){0}; }
    | fields initialized_declarators ';'        { $$ = $1;
                                                  FOR_EACH (field, $2->variables)
                                                      ADD($$, *field); }
    ;

enumerators
    : enumerator                                { $$ = (VariableList){0}; ADD($$, $1); }
    | enumerators ',' enumerator                { $$ = $1; ADD($$, $3); }
    ;

enumerator
    : identifier                                { $$ = variable(reader, $1); }
    | identifier '=' conditional                { $$ = variable(reader, $1); $$->initializer = $3; }
    ;

/* Declarations */

declaration
    : declaration_start ';'
    | initialized_declarators ';'
    ;

declaration_start
    : specifiers                                { $$ = statement(reader, STMT_DECLARATION,
                                                                 $1->words.first, NULL, NULL);
                                                  $$->spec = $1; }
    ;

initialized_declarators
    : declarators
    | declarators '=' initializer               { $$ = $1;
                                                  LIST_LAST($$->variables)->initializer = $3; }
    ;

declarators
    : declaration_start declarator              { $$ = declare(reader, $1, $2); }
    | initialized_declarators ',' declarator    { $$ = declare(reader, $1, $3); }
    ;

declarator
    : identifier                                { $$ = variable(reader, $1); }
    | stars identifier                          { $$ = variable(reader, $2); $$->pointer = $2 - 1; }
    | declarator '[' optional_expression ']'    { $$ = $1; ADD($$->dimensions, $3); }
    ;

stars: '*' | stars '*' | stars QUALIFIER;

initializer: assignment | braces;

braces
    : '{' '}'                                   { $$ = node(reader, EXPR_BRACES, $1, NULL, NULL); }
    | '{' braces_items optional_comma '}'       { $$ = list_node(reader, EXPR_BRACES, $1, $2); }
    ;

braces_items
    : braces_item                               { $$ = (ExprList){0}; ADD($$, $1); }
    | braces_items ',' braces_item              { $$ = $1; ADD($$, $3); }
    ;

braces_item
    : initializer
    | '.' identifier '=' initializer            { $$ = node(reader, EXPR_DESIGNATED, $2, $4, NULL); }
    | '[' conditional ']' '=' initializer       { $$ = node(reader, EXPR_DESIGNATED, $1, $5, $2); }
    ;

identifier: NAME | TYPE_NAME;
optional_identifier: %empty { $$ = NULL; } | identifier;
optional_comma: %empty | ',';

/* Statements */

block
    : '{' statements '}'                        { $$ = statement(reader, STMT_BLOCK, $1, NULL, NULL);
                                                  $$->statements = $2; }
    | '{' statements error '}'                  { $$ = NULL; }
    ;

statements
    : %empty                                    { $$ = (StmtList){0}; }
    | statements statement                      { $$ = $1; ADD($$, $2); }
    | statements declaration                    { $$ = $1; ADD($$, $2); }
    | statements error ';'                      { $$ = $1; yyerrok; }
    | statements error block                    { $$ = $1; }
    ;

statement
    : block
    | optional_expression ';'                   { $$ = statement(reader, STMT_EXPRESSION,
                                                                 $1 ? $1->token : $2, $1, NULL); }
    | IF '(' expression ')' statement %prec THEN
                                                { $$ = statement(reader, STMT_IF, $1, $3, $5); }
    | IF '(' expression ')' statement ELSE statement
                                                { $$ = statement(reader, STMT_IF, $1, $3, $5);
                                                  $$->otherwise = $7; }
    | WHILE '(' expression ')' statement        { $$ = statement(reader, STMT_FOR, $1, $3, $5); }
    | DO statement WHILE '(' expression ')' ';' { $$ = statement(reader, STMT_DO, $1, $5, $2); }
    | FOR '(' for_start optional_expression ';' optional_expression ')' statement
                                                { $$ = statement(reader, STMT_FOR, $1, $4, $8);
                                                  $$->init = $3;
                                                  $$->step = $6; }
    | FOR '(' error ')' statement               { $$ = NULL; }
    | SWITCH '(' expression ')' block           { $$ = statement(reader, STMT_SWITCH, $1, $3, $5); }
    | CASE conditional ':'                      { $$ = statement(reader, STMT_CASE, $1, $2, NULL); }
    | DEFAULT ':'                               { $$ = statement(reader, STMT_CASE, $1, NULL, NULL); }
    | BREAK ';'                                 { $$ = statement(reader, STMT_BREAK, $1, NULL, NULL); }
    | CONTINUE ';'                              { $$ = statement(reader, STMT_CONTINUE, $1, NULL, NULL); }
    | RETURN optional_expression ';'            { $$ = statement(reader, STMT_RETURN, $1, $2, NULL); }
    ;

for_start
    : declaration
    | optional_expression ';'                   { $$ = statement(reader, STMT_EXPRESSION, $2, $1, NULL); }
    ;

/* Expressions */

optional_expression: %empty { $$ = NULL; } | expression;

expression
    : assignment
    | expression ',' assignment                 { $$ = node(reader, EXPR_COMMA, $2, $1, $3); }
    ;

assignment
    : conditional
    | binary '=' assignment                     { $$ = operation(reader, EXPR_ASSIGN, $2, $1, $3); }
    | binary UPDATE assignment                  { $$ = operation(reader, EXPR_ASSIGN, $2, $1, $3); }
    ;

conditional
    : binary
    | binary '?' expression ':' conditional     { $$ = node(reader, EXPR_CONDITIONAL, $2, $1, $3);
                                                  expr_add_operand(reader->arena, $$, $5); }
    ;

binary
    : quantity
    | binary '*' binary                         { $$ = binary(reader, $1, $2, $3); }
    | binary '/' binary                         { $$ = binary(reader, $1, $2, $3); }
    | binary '%' binary                         { $$ = binary(reader, $1, $2, $3); }
    | binary '+' binary                         { $$ = binary(reader, $1, $2, $3); }
    | binary '-' binary                         { $$ = binary(reader, $1, $2, $3); }
    | binary SHIFT binary                       { $$ = binary(reader, $1, $2, $3); }
    | binary '<' binary                         { $$ = binary(reader, $1, $2, $3); }
    | binary '>' binary                         { $$ = binary(reader, $1, $2, $3); }
    | binary ORDER binary                       { $$ = binary(reader, $1, $2, $3); }
    | binary EQUALITY binary                    { $$ = binary(reader, $1, $2, $3); }
    | binary '&' binary                         { $$ = binary(reader, $1, $2, $3); }
    | binary '^' binary                         { $$ = binary(reader, $1, $2, $3); }
    | binary '|' binary                         { $$ = binary(reader, $1, $2, $3); }
    | binary AND binary                         { $$ = binary(reader, $1, $2, $3); }
    | binary OR binary                          { $$ = binary(reader, $1, $2, $3); }
    ;

/* A sign applies before the unit, which -40 as degC needs. */
quantity
    : cast
    | cast AS_UNIT                              { $$ = quantity(reader, $1, $2); }
    ;

cast
    : unary
    | '(' specifiers ')' cast                   { $$ = typed(node(reader, EXPR_CAST, $1, $4, NULL), $2); }
    ;

unary
    : postfix
    | STEP unary                                { $$ = step(reader, EXPR_ASSIGN, $1, $2); }
    | prefix_operator cast                      { $$ = operation(reader, EXPR_UNARY, $1, $2, NULL); }
    | SIZEOF unary                              { $$ = node(reader, EXPR_SIZEOF, $1, $2, NULL); }
    | SIZEOF '(' specifiers ')'                 { $$ = typed(node(reader, EXPR_SIZEOF, $1, NULL, NULL), $3); }
    ;

prefix_operator: '+' | '-' | '!' | '~' | '*' | '&';

postfix
    : primary
    | postfix '[' expression ']'                { $$ = node(reader, EXPR_INDEX, $2, $1, $3); }
    | postfix '.' identifier                    { $$ = node(reader, EXPR_MEMBER, $3, $1, NULL); }
    | postfix STEP                              { $$ = step(reader, EXPR_POSTFIX, $2, $1); }
    ;

primary
    : NAME                                      { $$ = node(reader, EXPR_NAME, $1, NULL, NULL); }
    | LITERAL                                   { $$ = node(reader, EXPR_LITERAL, $1, NULL, NULL); }
    | '(' expression ')'                        { $$ = $2; }
    | '(' specifiers ')' braces                 { $$ = typed(node(reader, EXPR_CAST, $1, $4, NULL), $2); }
    | INDEXOF NAME                              { $$ = node(reader, EXPR_INDEXOF, $2, NULL, NULL); }
    | INDEXOF '(' NAME ')'                      { $$ = node(reader, EXPR_INDEXOF, $3, NULL, NULL); }
    | NAME '(' arguments ')'                    { $$ = list_node(reader, EXPR_CALL, $1, $3); }
    | constructed_type '(' arguments ')'
        { $$ = typed(list_node(reader, EXPR_CONSTRUCTOR, $1->words.first, $3), $1); }
    ;

constructed_type
    : type_words
    | TYPE_NAME                                 { $$ = type_spec(reader, SPEC_NAME, $1, NULL); }
    ;

arguments: %empty { $$ = (ExprList){0}; } | argument_list;

argument_list
    : assignment                                { $$ = (ExprList){0}; ADD($$, $1); }
    | argument_list ',' assignment              { $$ = $1; ADD($$, $3); }
    ;

%%

static int yyreport_syntax_error(const yypcontext_t *context, Reader *reader)
{
    yysymbol_kind_t symbols[YYNTOKENS];
    const char *names[YYNTOKENS];
    int count = yypcontext_expected_tokens(context, symbols, YYNTOKENS);
    for (int i = 0; i < count; i++)
        names[i] = yysymbol_name(symbols[i]);
    reader->has_errors = true;
    reader_report_unexpected(reader, names, count);
    return 0;
}
