/* C's preprocessing tokens. Comments, blanks and splices only separate them. */

%option reentrant noyywrap nodefault noinput nounput never-interactive 8bit warn
%option extra-type="struct Scan *"

%{
#include "source/scanner.h"

typedef struct Scan {
    Arena *arena;
    TokenList tokens; /* without items while they are only counted */
    size_t start, end; /* of the latest match */
    int line, next_line;
    bool at_line_start, in_directive;
} Scan;

static void advance(Scan *scan, const char *text, size_t length)
{
    scan->start = scan->end;
    scan->end += length;
    scan->line = scan->next_line;
    for (size_t i = 0; i < length; i++)
        scan->next_line += text[i] == '\n';
}

static void add_token(Scan *scan, TokenKind kind, const char *text)
{
    if (!scan->tokens.items) {
        scan->tokens.count++;
        return;
    }
    if (scan->at_line_start)
        scan->in_directive = strcmp(text, "#") == 0;
    LIST_ADD(scan->arena, scan->tokens,
             (Token){.kind = kind,
                     .text = arena_strndup(scan->arena, text, scan->end - scan->start),
                     .line = scan->line,
                     .starts_line = scan->at_line_start,
                     .in_directive = scan->in_directive,
                     .offset = scan->start});
    scan->at_line_start = false;
}

#define YY_USER_ACTION                                                                             \
    if (yyextra->tokens.count > MAX_TOKENS)                                                        \
        return 0;                                                                                  \
    advance(yyextra, yytext, (size_t)yyleng);
%}

%x COMMENT

SPLICE  \\[ \t]*\n
LETTER  [A-Za-z_$\x80-\xff]|\\[uU]
PREFIX  (u8|[uUL])?
ESCAPE  \\[^\0]

%%

\n                                        yyextra->at_line_start = true;
[ \t\f\v\r\0\x1a]+|{SPLICE}               ;
"//"({SPLICE}|[^\n])*                     ;
"/*"                                      BEGIN(COMMENT);
<COMMENT>"*"{SPLICE}*"/"                  BEGIN(INITIAL);
<COMMENT>[^*]+|"*"                        ;

{PREFIX}\"({ESCAPE}|[^"\\\n\0])*\"        add_token(yyextra, TOKEN_STRING, yytext);
{PREFIX}'({ESCAPE}|[^'\\\n\0])+'          add_token(yyextra, TOKEN_CHARACTER, yytext);
{LETTER}({LETTER}|[0-9])*                 add_token(yyextra, TOKEN_NAME, yytext);
\.?[0-9]([eEpP][-+]|[A-Za-z0-9_.])*       add_token(yyextra, TOKEN_NUMBER, yytext);

"..."|"->"|"++"|"--"|"&&"|"||"|"##"       |
("<<"|">>"|[-+*/%&|^!=<>])=?              |
[][(){}.,;:?~#]                           add_token(yyextra, TOKEN_PUNCTUATOR, yytext);

.                                         add_token(yyextra, TOKEN_OTHER, yytext);

%%

static TokenList scan_into(Arena *arena, TokenList tokens, const char *text, size_t length)
{
    Scan scan = {.arena = arena, .tokens = tokens, .next_line = 1, .at_line_start = true};
    yyscan_t scanner;
    if (yylex_init_extra(&scan, &scanner) != 0)
        yy_fatal_error("brcc: error: out of memory", NULL);
    yy_scan_bytes(text, (int)length, scanner);
    yylex(scanner);
    yylex_destroy(scanner);

    advance(&scan, "", 0);
    scan.at_line_start = true;
    add_token(&scan, TOKEN_END, "");
    return scan.tokens;
}

/* Tokens take most of brcc's memory, so they are counted before any is stored. */
TokenList scan_tokens(Arena *arena, const char *text, size_t length)
{
    int count = scan_into(arena, (TokenList){0}, text, length).count;
    if (count - 1 > MAX_TOKENS)
        return (TokenList){0};
    return scan_into(arena, (TokenList){NEW_ARRAY(arena, Token, count), 0, count}, text, length);
}
