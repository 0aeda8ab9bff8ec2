#include "syntax/si.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "base/spelling.h"

typedef struct Prefix {
    const char *symbol, *name;
    long double factor;
} Prefix;

/* No prefix comes first, so that a whole symbol is never taken apart. */
static const Prefix prefixes[] = {
    {"", "", 1},
    {"k", "kilo", 1e3L},
    {"m", "milli", 1e-3L},
    {"c", "centi", 1e-2L},
    {"u", "micro", 1e-6L},
    {"n", "nano", 1e-9L},
    {"M", "mega", 1e6L},
    {"G", "giga", 1e9L},
    {"T", "tera", 1e12L},
    {"p", "pico", 1e-12L},
    {"d", "deci", 1e-1L},
    {"da", "deca", 1e1L},
    {"h", "hecto", 1e2L},
    {"P", "peta", 1e15L},
    {"f", "femto", 1e-15L},
    {"E", "exa", 1e18L},
    {"a", "atto", 1e-18L},
    {"Z", "zetta", 1e21L},
    {"z", "zepto", 1e-21L},
    {"Y", "yotta", 1e24L},
    {"R", "ronna", 1e27L},
    {"y", "yocto", 1e-24L},
    {"r", "ronto", 1e-27L},
    {"Q", "quetta", 1e30L},
    {"q", "quecto", 1e-30L},
};

/* The tonne takes no small prefixes, lest `ft` and `pt` pass for masses. */
typedef enum Prefixing { ANY_PREFIX, KILO_AND_UP, NO_PREFIX } Prefixing;

typedef struct Entry {
    const char *symbol, *name;
    long double factor;
    Prefixing prefixing;
} Entry;

#define PI 3.14159265358979323846264338327950288L
#define CELSIUS_ZERO 273.15L

static const Entry entries[] = {
    {"m", "metre", 1, ANY_PREFIX},
    {"g", "gram", 1e-3L, ANY_PREFIX},
    {"s", "second", 1, ANY_PREFIX},
    {"A", "ampere", 1, ANY_PREFIX},
    {"K", "kelvin", 1, ANY_PREFIX},
    {"mol", "mole", 1, ANY_PREFIX},
    {"cd", "candela", 1, ANY_PREFIX},

    {"rad", "radian", 1, ANY_PREFIX},
    {"sr", "steradian", 1, ANY_PREFIX},
    {"Hz", "hertz", 1, ANY_PREFIX},
    {"N", "newton", 1, ANY_PREFIX},
    {"Pa", "pascal", 1, ANY_PREFIX},
    {"J", "joule", 1, ANY_PREFIX},
    {"W", "watt", 1, ANY_PREFIX},
    {"C", "coulomb", 1, ANY_PREFIX},
    {"V", "volt", 1, ANY_PREFIX},
    {"F", "farad", 1, ANY_PREFIX},
    {"ohm", "ohm", 1, ANY_PREFIX},
    {"S", "siemens", 1, ANY_PREFIX},
    {"Wb", "weber", 1, ANY_PREFIX},
    {"T", "tesla", 1, ANY_PREFIX},
    {"H", "henry", 1, ANY_PREFIX},
    {"degC", "celsius", 1, NO_PREFIX},
    {"lm", "lumen", 1, ANY_PREFIX},
    {"lx", "lux", 1, ANY_PREFIX},
    {"Bq", "becquerel", 1, ANY_PREFIX},
    {"Gy", "gray", 1, ANY_PREFIX},
    {"Sv", "sievert", 1, ANY_PREFIX},
    {"kat", "katal", 1, ANY_PREFIX},

    {"min", "minute", 60, NO_PREFIX},
    {"h", "hour", 3600, NO_PREFIX},
    {"d", "day", 86400, NO_PREFIX},
    {"au", "astronomical unit", 149597870700.0L, NO_PREFIX},
    {"deg", "degree", PI / 180, NO_PREFIX},
    {"arcmin", "arcminute", PI / 10800, NO_PREFIX},
    {"arcsec", "arcsecond", PI / 648000, NO_PREFIX},
    {"ha", "hectare", 1e4L, NO_PREFIX},
    {"L", "litre", 1e-3L, ANY_PREFIX},
    {"l", "litre", 1e-3L, ANY_PREFIX},
    {"t", "tonne", 1e3L, KILO_AND_UP},
    {"Da", "dalton", 1.66053906892e-27L, ANY_PREFIX}, /* CODATA 2022 */
    {"eV", "electronvolt", 1.602176634e-19L, ANY_PREFIX},
};

/* Micro, mu, omega and ohm: in UTF-8, and as gcc's preprocessor prints them. */
static const struct {
    const char *sign, *plain;
} signs[] = {
    {"\xC2\xB5", "u"},    {"\xCE\xBC", "u"},    {"\xCE\xA9", "ohm"},    {"\xE2\x84\xA6", "ohm"},
    {"\\U000000b5", "u"}, {"\\U000003bc", "u"}, {"\\U000003a9", "ohm"}, {"\\U00002126", "ohm"},
};

static const char *in_ascii(Arena *arena, const char *symbol)
{
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        const char *at = strstr(symbol, signs[i].sign);
        if (at)
            symbol = arena_format(arena, "%.*s%s%s", (int)(at - symbol), symbol, signs[i].plain,
                                  at + strlen(signs[i].sign));
    }
    return symbol;
}

static bool takes(const Entry *entry, const Prefix *prefix)
{
    return entry->prefixing == ANY_PREFIX || !*prefix->symbol ||
           (entry->prefixing == KILO_AND_UP && prefix->factor >= 1e3L);
}

SiUnit si_unit(Arena *arena, const char *symbol)
{
    symbol = in_ascii(arena, symbol);
    for (const Prefix *prefix = prefixes; prefix < prefixes + COUNT_OF(prefixes); prefix++) {
        size_t length = strlen(prefix->symbol);
        if (strncmp(symbol, prefix->symbol, length) != 0)
            continue;
        for (const Entry *entry = entries; entry < entries + COUNT_OF(entries); entry++)
            if (takes(entry, prefix) && strcmp(symbol + length, entry->symbol) == 0)
                return (SiUnit){prefix->factor * entry->factor,
                                strcmp(symbol, "degC") == 0 ? CELSIUS_ZERO : 0};
    }
    return (SiUnit){0};
}

/* A symbol is also suggested for its name, as `km` is for `kilometers`. A short one with another
 * letter is another quantity, so there only the case may differ. */
static const char *hint_for_unit(Arena *arena, const char *typed)
{
    const char *hint = "; write an SI symbol, such as 'mm', 'kg', 's' or 'h'";
    Guess guess = {.typed = typed};
    for (const Prefix *prefix = prefixes; prefix < prefixes + COUNT_OF(prefixes); prefix++) {
        for (const Entry *entry = entries; entry < entries + COUNT_OF(entries); entry++) {
            if (!takes(entry, prefix))
                continue;
            const char *symbol = arena_format(arena, "%s%s", prefix->symbol, entry->symbol);
            const char *name = arena_format(arena, "%s%s", prefix->name, entry->name);
            const char *earlier = guess.best;
            if (strlen(typed) > 3 || strcasecmp(typed, symbol) == 0)
                guess_consider(&guess, symbol);
            guess_consider(&guess, name);
            guess_consider(&guess, arena_format(arena, "%ss", name));
            if (guess.best != earlier)
                hint = arena_format(arena, "; did you mean '%s' (%s)?", symbol, name);
        }
    }
    return hint;
}

void report_unknown_unit(Arena *arena, Diagnostics *diagnostics, const Token *symbol)
{
    const char *typed = in_ascii(arena, symbol->text);
    report_error(diagnostics, symbol, "unknown unit '%s'%s", typed,
                 has_many_errors(diagnostics) ? "" : hint_for_unit(arena, typed));
}

/* Eighteen digits drop the error of binary arithmetic, so `8.92 as nm` is just `8.92e-09`. */
const char *si_literal(Arena *arena, long double value)
{
    const char *digits = arena_format(arena, "%.18Lg", value);
    return strpbrk(digits, ".e") ? digits : arena_format(arena, "%s.0", digits);
}

const char *si_scaled_literal(Arena *arena, SiUnit unit, const char *number, bool is_negative)
{
    char *suffix;
    long double value = strtold(number, &suffix);
    value = (is_negative ? -value : value) * unit.factor + unit.zero;
    bool is_floating = strpbrk(number, ".eE");
    bool has_other_base = strpbrk(number, "xX") || (number[0] == '0' && number[1] && !is_floating);
    if (has_other_base || !isfinite(value) ||
        (*suffix && !(is_floating && strcasecmp(suffix, "f") == 0)))
        return NULL;
    return arena_format(arena, "%s%s", si_literal(arena, value), suffix);
}
