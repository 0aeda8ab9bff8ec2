/* Brace initializers and constructors. Both become a list of values whose leaves, in order, are
 * those of the whole. */
#include "check/checker.h"

/* `float t[1000000] = {0}` is short to write, so the source's size does not bound these. */
enum { MAX_INITIALIZED = 4000000 };

/* The items of one pair of braces. As in C, inner braces may be left out. */
typedef struct Items {
    const Token *brace;
    ExprNode *const *next, *const *end;
    bool is_past_designator; /* of the next item */
    Expr *checked;           /* the next item, once its type was needed */
} Items;

static Expr *fill(Checker *checker, const Type *type, Items *items, bool has_own_braces);

static Items items_of(const ExprNode *braces)
{
    ExprNode *const *first = braces->children.items;
    return (Items){braces->token, first, .end = first ? first + braces->children.count : first};
}

static const ExprNode *next_item(const Items *items)
{
    return items->is_past_designator ? child(*items->next, 0) : *items->next;
}

static void use_up_item(Items *items)
{
    *items = (Items){items->brace, items->next + 1, .end = items->end};
}

static int member_count(const Type *type)
{
    return type->kind == TYPE_VECTOR  ? type->width
           : type->kind == TYPE_ARRAY ? type->length
                                      : type->fields.count;
}

static const Type *member_type(const Type *type, int index)
{
    return type->kind == TYPE_VECTOR  ? scalar_type(type->scalar)
           : type->kind == TYPE_ARRAY ? type->element
                                      : type->fields.items[index].type;
}

static bool is_padding(const Type *type, int index)
{
    return type->kind == TYPE_STRUCT && !type->fields.items[index].name;
}

static int member_named(const Type *type, const Token *name)
{
    if (type->kind == TYPE_STRUCT) {
        const Field *field = struct_field(type, name->text);
        return field ? (int)(field - type->fields.items) : -1;
    }
    for (int lane = 0; type->kind == TYPE_VECTOR && lane < type->width; lane++)
        if (name->text[0] == "xyzw"[lane] && !name->text[1])
            return lane;
    return -1;
}

/* The element that `[index] =` picks, or -1 after an error. */
static int designated_element(Checker *checker, const ExprNode *item, int length)
{
    int64_t index;
    if (!check_integer_constant(checker, child(item, 1), "a designator", &index))
        return -1;
    if (index >= 0 && index < length)
        return (int)index;
    ERROR_AT(checker, item->token, "index %lld is outside the array", (long long)index);
    return -1;
}

/* The member that a designator picks, or -1 after an error. */
static int designated_member(Checker *checker, const Type *type, const ExprNode *item)
{
    bool is_index = item->children.count > 1;
    if (is_index && type->kind == TYPE_ARRAY)
        return designated_element(checker, item, type->length);
    int member = member_named(type, item->token);
    if (is_index)
        ERROR_AT(checker, item->token, "%s is not an array", type->name);
    else if (member < 0)
        report_missing_field(checker, type, item->token);
    return member;
}

/* Uses up at least one item. */
static Expr *take(Checker *checker, const Type *type, Items *items)
{
    const ExprNode *node = next_item(items);
    if (node->kind == NODE_BRACES) {
        use_up_item(items);
        return check_initializer(checker, node, type);
    }
    if (!items->checked)
        items->checked = check_expr(checker, node);
    Expr *item = items->checked;
    bool is_scalar = type->kind == TYPE_VECTOR && type->width == 1;
    bool is_vector_item = item->type->kind == TYPE_VECTOR && item->type->width > 1;
    if (!is_scalar && item->type != type && !(type->kind == TYPE_VECTOR && is_vector_item))
        return fill(checker, type, items, false);
    use_up_item(items);
    if (is_scalar && is_vector_item)
        return REJECT(checker, item, "braces take one value for each lane, but this is a %s",
                      item->type->name);
    return convert(checker, item, type);
}

static Expr *assemble(Checker *checker, const Token *at, const Type *type, Expr **members)
{
    Expr *whole = expr_new(checker->arena, EXPR_CONSTRUCTOR, at, type);
    int count = member_count(type);
    whole->operands = (ExprList){members, count, count};
    Expr *zero = NULL;
    for (int i = 0; i < count; i++) {
        if (!members[i] && (!zero || zero->type != member_type(type, i)))
            zero = expr_new(checker->arena, EXPR_ZERO, at, member_type(type, i));
        members[i] = members[i] ? members[i] : zero;
    }
    return whole;
}

static bool count_initialized(Checker *checker, const Token *at, int members)
{
    if (checker->initialized > MAX_INITIALIZED)
        return false;
    checker->initialized += members;
    if (checker->initialized > MAX_INITIALIZED)
        ERROR_AT(checker, at,
                 "the braces in a file's kernel code may fill %d values at most; use a gather",
                 MAX_INITIALIZED);
    return checker->initialized <= MAX_INITIALIZED;
}

static Expr *fill(Checker *checker, const Type *type, Items *items, bool has_own_braces)
{
    int count = member_count(type);
    if (!count_initialized(checker, items->brace, count)) {
        items->next = items->end;
        return expr_new(checker->arena, EXPR_ZERO, items->brace, &error_type);
    }
    Expr **members = NEW_ARRAY(checker->arena, Expr *, count);
    for (int i = 0; items->next != items->end; i++) {
        const ExprNode *item = next_item(items);
        while (i < count && is_padding(type, i))
            i++;
        if (!has_own_braces && (i == count || item->kind == NODE_DESIGNATED))
            break;
        if (item->kind == NODE_DESIGNATED) {
            i = designated_member(checker, type, item);
            if (i < 0)
                return FAILED(checker, item);
            items->is_past_designator = true;
        } else if (i == count) {
            return REJECT(checker, item, "too many values for %s", type->name);
        }
        members[i] = take(checker, member_type(type, i), items);
    }
    return assemble(checker, items->brace, type, members);
}

Expr *check_initializer(Checker *checker, const ExprNode *initializer, const Type *type)
{
    if (initializer->kind != NODE_BRACES)
        return convert(checker, check_expr(checker, initializer), type);
    if (type == &error_type)
        return FAILED(checker, initializer);
    Items items = items_of(initializer);
    return fill(checker, type, &items, true);
}

Expr *check_unsized_initializer(Checker *checker, const ExprNode *braces, const Type *element)
{
    if (element == &error_type)
        return FAILED(checker, braces);
    ExprList members = {0};
    int i = 0, longest = MAX_LEAVES / element->leaves;
    for (Items items = items_of(braces); items.next != items.end; i++) {
        const ExprNode *item = next_item(&items);
        if (item->kind == NODE_DESIGNATED) {
            if (item->children.count == 1)
                return REJECT(checker, item, "an array has no fields");
            i = designated_element(checker, item, longest);
            if (i < 0)
                return FAILED(checker, braces);
            items.is_past_designator = true;
        } else if (i == longest) {
            return REJECT(checker, braces, "a value holds %d scalars at most", MAX_LEAVES);
        }
        if (i >= members.count && !count_initialized(checker, braces->token, i + 1 - members.count))
            return FAILED(checker, braces);
        while (members.count <= i)
            LIST_ADD(checker->arena, members, NULL);
        members.items[i] = take(checker, element, &items);
    }
    if (!members.count)
        return REJECT(checker, braces, "an array needs at least one element");
    return assemble(checker, braces->token, array_type(checker->arena, element, members.count),
                    members.items);
}

Expr *check_constructor(Checker *checker, const ExprNode *node)
{
    const Type *type = check_type(checker, node->spec);
    Expr *expr = expr_for(checker, node, EXPR_CONSTRUCTOR);
    if (!check_operands(checker, node, expr) || type == &error_type)
        return FAILED(checker, expr);
    if (type->kind != TYPE_VECTOR)
        return REJECT(checker, expr, "%s has no constructor; write '(%s){...}'", type->name,
                      type->name);
    int lanes = 0;
    FOR_EACH (item, expr->operands) {
        if (!require_number(checker, *item))
            return FAILED(checker, expr);
        lanes += (*item)->type->width;
        *item = cast(checker, *item, vector_type(type->scalar, (*item)->type->width));
    }
    if (expr->operands.count == 1 && (lanes == 1 || lanes >= type->width))
        return cast(checker, operand(expr, 0), type);
    if (lanes != type->width)
        return REJECT(checker, expr, "%s needs %d value%s, but has %d", type->name, type->width,
                      type->width == 1 ? "" : "s", lanes);
    expr->type = type;
    return expr;
}
