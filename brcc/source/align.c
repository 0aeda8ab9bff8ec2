/* Ties each preprocessed token to what the user wrote. The preprocessor keeps line numbers but no
 * columns, so each raw line is matched against its output like a wildcard pattern: a macro use
 * stands for any run of tokens, and every other token for itself. */
#include "source/unit.h"

typedef struct Piece {
    TokenRange raw;
    bool is_macro_use;
    Token *match; /* where its output starts */
} Piece;

typedef struct Aligner {
    Arena *arena;
    const Unit *unit;
    LIST(Piece) pieces;
} Aligner;

static bool takes_arguments(const Aligner *aligner, const Macro *macro, const Token *at)
{
    enum { MAX_ALIASES = 16 };
    for (int i = 0; macro && i < MAX_ALIASES; i++) {
        if (macro->has_parameters)
            return true;
        if (macro->body.last < macro->body.first)
            break;
        macro = macro_at(aligner->unit, macro->body.last->text, at);
    }
    return false;
}

/* The last token of the macro use that starts here, or NULL. */
static const Token *end_of_macro_use(const Aligner *aligner, const Token *name, const Token *at)
{
    if (name->kind != TOKEN_NAME) /* the output's data may be packed in other runs */
        return name->kind == TOKEN_DATA ? name : NULL;
    const Macro *macro = macro_at(aligner->unit, name->text, at);
    if (token_is(name + 1, "(") &&
        (token_is(name, "_Pragma") || takes_arguments(aligner, macro, at)))
        return closing_parenthesis(name + 1);
    if (macro)
        return macro->has_parameters ? NULL : name;
    return token_is_one_of(name, "__LINE__ __FILE__ __COUNTER__ __DATE__ __TIME__") ? name : NULL;
}

/* Splits one logical line, which a macro's arguments may prolong. Returns its last token. */
static const Token *split_line(Aligner *aligner, Token *first, const Token *at)
{
    aligner->pieces.count = 0;
    for (Token *token = first;; token++) {
        const Token *use_end = end_of_macro_use(aligner, token, at),
                    *last = use_end ? use_end : token;
        if (use_end && token > first && LIST_LAST(aligner->pieces).is_macro_use)
            LIST_LAST(aligner->pieces).raw.last = last;
        else
            LIST_ADD(aligner->arena, aligner->pieces,
                     (Piece){{token, last}, use_end != NULL, NULL});
        for (; token < last; token++)
            token->is_live = true;
        token->is_live = true;
        if (token[1].starts_line)
            return token;
    }
}

/* Steps over one token, or over a whole bracketed group. */
static Token *step(Token *token, const Token *end, bool by_groups)
{
    int depth = 0;
    do {
        if (by_groups)
            depth += token_opens(token) - token_closes(token);
        token++;
    } while (depth > 0 && token < end);
    return token;
}

/* Gives each macro use the shortest run that lets the rest match. */
static bool match_pieces(Aligner *aligner, Token *token, const Token *end, bool by_groups)
{
    Piece *piece = aligner->pieces.items, *pieces_end = piece + aligner->pieces.count;
    Piece *after_use = NULL;
    Token *use_end = NULL;
    while (piece < pieces_end || token < end) {
        if (piece < pieces_end && piece->is_macro_use) {
            piece->match = use_end = token;
            after_use = ++piece;
        } else if (piece < pieces_end && token < end && token_is(token, piece->raw.first->text)) {
            piece++->match = token++;
        } else if (after_use && use_end < end) {
            token = use_end = step(use_end, end, by_groups);
            piece = after_use;
        } else {
            return false;
        }
    }
    return true;
}

/* Aligns the output of one line, and returns the token after it. */
static Token *align_line(Aligner *aligner, Token *first)
{
    Token *raw = first_token_from_line(first->file, first->line);
    if (raw->kind == TOKEN_END || raw->in_directive)
        return first + 1;
    const Token *raw_last = split_line(aligner, raw, first);
    int last_line = raw_last->line + splices_in(first->file, raw_last);
    Token *end = first + 1;
    while (end->kind != TOKEN_END && end->file == first->file && end->line <= last_line)
        end++;

    if (!match_pieces(aligner, first, end, true) && !match_pieces(aligner, first, end, false)) {
        aligner->pieces.count = 0;
        LIST_ADD(aligner->arena, aligner->pieces, (Piece){{raw, raw_last}, true, first});
    }
    FOR_EACH (piece, aligner->pieces) {
        const Token *next = piece == &LIST_LAST(aligner->pieces) ? end : piece[1].match;
        for (Token *token = piece->match; token < next; token++) {
            token->written = piece->raw;
            token->is_expanded = piece->is_macro_use;
            token->line = piece->raw.first->line;
        }
    }
    return end;
}

void align_tokens(Arena *arena, Unit *unit)
{
    Aligner aligner = {.arena = arena, .unit = unit};
    Token *token = unit->tokens.items;
    while (token->kind != TOKEN_END) {
        bool has_raw_text = token->file->text && strcmp(token->path, token->file->path) == 0;
        token = has_raw_text ? align_line(&aligner, token) : token + 1;
    }
    if (token > unit->tokens.items) {
        /* A message about the end of the program points at its last token. */
        *token = token[-1];
        token->kind = TOKEN_END;
        token->text = "";
    }
}
