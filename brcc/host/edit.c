/* Edits are kept beside the raw tokens until the text is printed. */
#include "host/rewriter.h"

Edit *edit_of(const Host *host, const Token *token)
{
    const Token *raw = token->written.first;
    return &host->files[raw->file->index].edits[raw - raw->file->tokens.items];
}

Edit *change(Host *host, const Token *token)
{
    host->files[token->file->index].has_changes = true;
    return edit_of(host, token);
}

void replace(Host *host, const Token *token, const char *text)
{
    change(host, token)->replacement = text;
}

void erase(Host *host, const Token *first, const Token *end)
{
    for (const Token *token = first; token < end; token++)
        replace(host, token, "");
}

/* Each link of `a = b = c` or `s.domain(...).domain(...)` inserts at the chain's end. */
static Edit *change_again(Host *host, const Token *token)
{
    enum { MAX_CHAIN = 200 };
    Edit *edit = change(host, token);
    if (++edit->insertions > MAX_CHAIN && !host->has_long_chain) {
        report_error(host->diagnostics, token,
                     "domains or assignments of streams may be chained %d long at most", MAX_CHAIN);
        host->has_long_chain = true;
    }
    return edit;
}

/* Outer forms are edited first, so later insertions go nearer to the token. */
void insert_before(Host *host, const Token *token, const char *text)
{
    Edit *edit = change_again(host, token);
    edit->before = arena_format(host->arena, "%s%s", edit->before ? edit->before : "", text);
}

void insert_after(Host *host, const Token *token, const char *text)
{
    Edit *edit = change_again(host, token);
    edit->after = arena_format(host->arena, "%s%s", text, edit->after ? edit->after : "");
}

void add_spelling(Text *text, const Token *first, const Token *end)
{
    for (const Token *token = first; token < end; token++) {
        text_add(text, token > first ? " " : "");
        add_token_text(text, token);
    }
}
