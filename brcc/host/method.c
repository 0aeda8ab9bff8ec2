/* The calls that Brook writes as methods:
 *
 *     s.domain(low, high)    BRT_VIEW(s, low, high)
 *     k.domainSize(size)     brt_domain_size(BRT_KERNEL(k), size)
 *
 * A view lasts until its full expression ends, as a temporary does in C++. */
#include "host/rewriter.h"

static bool starts_view(const Token *token)
{
    return token_is(token, ".") && token_is(token + 1, "domain") && token_is(token + 2, "(");
}

const Token *skip_views(const Token *token, const Token *end)
{
    while (token < end && starts_view(token))
        token = skip(token + 2);
    return token;
}

/* Where the object is not known, the member is Brook's if C could make nothing of it. */
static bool cannot_be_member(const Host *host, const Token *member)
{
    return !map_get(&host->members, member->text) && !system_headers_name(host, member) &&
           !(member->is_live && host->unit->lacks_headers);
}

static void rewrite_view(Host *host, const Token *first, const Token *member)
{
    const Token *access = member - 1, *opener = member + 1;
    bool is_through_pointer = token_is(access, "->");
    Operand object = whole_operand(host, first, access);
    bool is_known = object.symbol && object.symbol->kind == SYMBOL_STREAM;
    if (!is_known && !cannot_be_member(host, member))
        return;
    if (is_known ? object.indirection != is_through_pointer : object.symbol && object.symbol->type)
        HOST_ERROR(host, member, "only a stream has a domain");
    int count = count_items(opener);
    if (count > 2 || (count < 2 && !may_hide_commas(host, opener)))
        HOST_ERROR(host, member, "a domain takes two corners, as in 's.domain(low, high)'");

    insert_before(host, first, "BRT_VIEW(");
    replace(host, access, is_through_pointer ? "[0], " : ", ");
    erase(host, member, opener + 1);
    shield_arguments(host, opener);
    host->loose_views++;
}

static void rewrite_launch_domain(Host *host, const Token *name, const Token *member)
{
    const HostKernel *kernel = map_get(&host->kernels, name->text);
    const Symbol *symbol = find_symbol(host, name);
    if ((!kernel || symbol) && !cannot_be_member(host, member))
        return;
    const Function *function = kernel ? kernel->function : NULL;
    if (function ? function->not_callable || function->is_reduction : symbol != NULL)
        HOST_ERROR(host, member, "only a kernel that runs over its outputs has a %s", member->text);
    else if (count_items(member + 1) != 1)
        HOST_ERROR(host, member, "%s takes one uint4", member->text);

    replace(host, name,
            arena_format(host->arena, "brt_domain_%s(BRT_KERNEL(%s)",
                         token_is(member, "domainSize") ? "size" : "offset", name->text));
    replace(host, member - 1, ", ");
    erase(host, member, member + 2);
}

void rewrite_method(Host *host, const Token *member)
{
    const Token *start = host->sequence->tokens.items;
    if (!token_is_one_of(member, "domain domainOffset domainSize") || member - 2 <= start ||
        member[1].partner->kind == TOKEN_END)
        return;
    const Token *first = start_of_postfix(member - 2);
    if (first <= start)
        return;
    if (token_is(member, "domain"))
        rewrite_view(host, first, member);
    else if (first == member - 2 && token_is(member - 1, "."))
        rewrite_launch_domain(host, first, member);
}

static size_t length_of(const char *text)
{
    return text ? strlen(text) : 0;
}

static const char *spliced(Arena *arena, const char *text, size_t at, const char *added)
{
    return arena_format(arena, "%.*s%s%s", (int)at, text ? text : "", added, text ? text + at : "");
}

void walk_full_expression(Host *host, const Token *first, const Token *end)
{
    if (first >= end)
        return;
    /* The brackets go within the edits made so far, and around those that the walk makes. */
    size_t outer_before = length_of(edit_of(host, first)->before);
    size_t outer_after = length_of(edit_of(host, end - 1)->after);
    int outer_views = host->loose_views;
    walk_expression(host, first, end);
    if (host->loose_views == outer_views)
        return;
    host->loose_views = outer_views;

    const Token *opener = token_is(end - 1, ")") ? end[-1].partner : NULL;
    if (opener && opener - 2 > first && starts_view(opener - 2) &&
        start_of_postfix(end - 1) == first)
        HOST_ERROR(host, opener - 1,
                   "this view ends with its expression; keep it in a stream, as in "
                   "'float v<> = s.domain(low, high)'");
    Edit *opening = change(host, first), *closing = change(host, end - 1);
    opening->before = spliced(host->arena, opening->before, outer_before, " BRT_BEGIN_VIEWS ");
    closing->after = spliced(host->arena, closing->after, length_of(closing->after) - outer_after,
                             " BRT_END_VIEWS");
}

void walk_full_expressions(Host *host, const Token *first, const Token *end, const char *separator)
{
    for (const Token *next; first < end; first = next + 1) {
        for (next = first; next < end && !token_is(next, separator);)
            next = skip(next);
        const Token *sign = token_is_one_of(first, ". [") ? skip_to(first, "= ,") : NULL;
        if (sign && sign < next)
            first = sign + 1;
        if (!token_is(first, "{")) {
            walk_full_expression(host, first, next);
        } else if (nest(host, first)) {
            walk_full_expressions(host, first + 1, first->partner, ",");
            host->nesting--;
        }
    }
}
