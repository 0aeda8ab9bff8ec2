/* Lines up the raw tokens of host code. The main sequence holds those that the compiler meets,
 * across included files, so its brackets pair up whatever the #if arms do. Macro bodies and skipped
 * arms are edited too, as asides. */
#include "host/rewriter.h"

enum { LOOKAHEAD = 4 };

typedef struct Sequencer {
    Host *host;
    Sequence *live;
    Sequence *skipped; /* since the last live token, or NULL */
} Sequencer;

bool is_closer(const Token *token)
{
    return token->kind == TOKEN_END || token_closes(token);
}

const Token *skip(const Token *token)
{
    if (token_opens(token))
        token = token->partner;
    return token + (token->kind != TOKEN_END);
}

const Token *skip_to(const Token *token, const char *stops)
{
    while (!is_closer(token) && !token_is_one_of(token, stops))
        token = skip(token);
    return token;
}

const Token *enclosing_opener(const Token *token)
{
    while (token_opens(token))
        token = skip(token);
    return token->partner;
}

const Token *start_of_postfix(const Token *token)
{
    for (;;) {
        if (is_closer(token) && token->partner) {
            const Token *opener = token->partner, *before = opener - 1;
            bool is_suffix =
                !token_is(opener, "(") || token_is(before, "]") ||
                (before->kind == TOKEN_NAME && !token_is_one_of(before, "return else do sizeof"));
            if (!is_suffix)
                return opener;
            token = before;
        } else if (token->kind == TOKEN_NAME && is_member(token)) {
            token -= 2;
        } else {
            return token;
        }
    }
}

int count_items(const Token *opener)
{
    int count = opener + 1 < opener->partner;
    for (const Token *token = opener + 1; token < opener->partner; token = skip(token))
        count += token_is(token, ",");
    return count;
}

static Sequence *open_sequence(Arena *arena, int room)
{
    Sequence *sequence = NEW(arena, Sequence);
    sequence->tokens = (TokenList){NEW_ARRAY(arena, Token, room), 0, room};
    LIST_ADD(arena, sequence->tokens, (Token){.kind = TOKEN_PUNCTUATOR, .text = ";"});
    return sequence;
}

/* An opener that nothing closes is paired with the end. There are spare ends for looking ahead. */
static void close_sequence(Arena *arena, Sequence *sequence)
{
    int length = sequence->tokens.count;
    for (int i = 0; i < LOOKAHEAD; i++)
        LIST_ADD(arena, sequence->tokens, (Token){.kind = TOKEN_END, .text = ""});

    Token *end = &sequence->tokens.items[length];
    LIST(Token *) open = {0};
    for (Token *token = sequence->tokens.items; token < end; token++) {
        if (token_opens(token)) {
            token->partner = end;
            LIST_ADD(arena, open, token);
        } else if (is_closer(token) && open.count > 0) {
            Token *opener = open.items[--open.count];
            opener->partner = token;
            token->partner = opener;
        } else if (open.count > 0) {
            token->partner = LIST_LAST(open);
        }
    }
}

static Sequence *open_aside(Arena *arena, Sequence *within)
{
    Sequence *aside = open_sequence(arena, 2 * LOOKAHEAD);
    LIST_ADD(arena, within->asides, (Aside){within->tokens.count, aside});
    return aside;
}

/* Two words for a vector type become one here, so that nothing later meets them. Returns the last
 * raw token that it took. */
static const Token *add_token(Host *host, Sequence *sequence, const Token *token)
{
    const char *vector = signed_vector_name(token);
    if (vector) {
        replace(host, token++, "");
        replace(host, token, vector);
    }
    LIST_ADD(host->arena, sequence->tokens, *token);
    LIST_LAST(sequence->tokens).text = vector ? vector : token->text;
    return token;
}

static void add_macro(Sequencer *sequencer, const Token *name, const Token *last)
{
    Arena *arena = sequencer->host->arena;
    Sequence *body = open_aside(arena, sequencer->live);
    body->macro_name = name;
    const Token *token = name + 1;
    if (token_is(token, "(") && token->offset == token_end_offset(name)) {
        while (token < last && !token_is(token, ")"))
            token++;
        body->parameters = (TokenRange){name + 1, token++};
    }
    for (; token <= last; token++) {
        token = add_token(sequencer->host, body, token);
        LIST_LAST(body->tokens).is_live = false;
    }
    close_sequence(arena, body);
}

static void end_skipped_text(Sequencer *sequencer)
{
    if (sequencer->skipped)
        close_sequence(sequencer->host->arena, sequencer->skipped);
    sequencer->skipped = NULL;
}

/* Adds the tokens up to the next directive, and returns the last. The preprocessor takes or skips
 * them together, though only those on lines that it printed something for are marked. */
static const Token *add_run(Sequencer *sequencer, const Token *first)
{
    Arena *arena = sequencer->host->arena;
    const Token *end = first;
    bool is_live = false;
    for (; end->kind != TOKEN_END && !end->in_directive; end++)
        is_live |= end->is_live;

    if (is_live)
        end_skipped_text(sequencer);
    else if (!sequencer->skipped)
        sequencer->skipped = open_aside(arena, sequencer->live);
    Sequence *sequence = is_live ? sequencer->live : sequencer->skipped;
    for (const Token *token = first; token < end; token++) {
        const Edit *edit = edit_of(sequencer->host, token);
        if (edit->declares)
            edit->declares->position = sequencer->live->tokens.count;
        if (!edit->is_removed)
            token = add_token(sequencer->host, sequence, token);
    }
    return end - 1;
}

static void add_file(Sequencer *sequencer, const SourceFile *file)
{
    for (const Token *token = file->tokens.items; token->kind != TOKEN_END; token++) {
        if (!token->in_directive) {
            token = add_run(sequencer, token);
            continue;
        }
        const Token *last = last_token_of_line(token);
        const Edit *edit = edit_of(sequencer->host, token);
        if (edit->enters && !edit->is_removed)
            add_file(sequencer, edit->enters);
        else if (starts_directive(token, "define") && last > token + 2)
            add_macro(sequencer, token + 2, last);
        token = last;
    }
}

Sequence *sequence_host_code(Host *host)
{
    int room = 1 + LOOKAHEAD; /* so that the longest sequence is never moved */
    FOR_EACH (file, host->unit->files)
        room += (*file)->tokens.count;
    Sequencer sequencer = {.host = host, .live = open_sequence(host->arena, room)};
    add_file(&sequencer, host->unit->files.items[0]);
    end_skipped_text(&sequencer);
    close_sequence(host->arena, sequencer.live);
    return sequencer.live;
}
