#include "channel/expression.h"

#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <muParserDLL.h>
#include <stdlib.h>
#include <string.h>

/* muParser's C interface copies its messages, which quote the text, into 2048 bytes. */
enum { LONGEST_TEXT = 1500, LONGEST_NAME = 64 };

static const char name_letters[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

/* Unlike fmin and fmax, these three pass a NaN on, so that it is reported. */
static double sign(double value) {
    return isnan(value) ? value : (value > 0) - (value < 0);
}

static double least(const double *values, int count) {
    double best = values[0];
    for (int i = 1; i < count; i++)
        best = values[i] < best || isnan(values[i]) ? values[i] : best;
    return best;
}

static double greatest(const double *values, int count) {
    double best = values[0];
    for (int i = 1; i < count; i++)
        best = values[i] > best || isnan(values[i]) ? values[i] : best;
    return best;
}

static double modulo(double value, double period) {
    return value - period * floor(value / period);
}

typedef struct {
    const char *name;
    muFun1_t one;
    muFun2_t two;
    muMultFun_t many;
    bool whole;
} function;

/* These replace muParser's own, whose set and meaning differ between its versions. */
static const function functions[] = {
    {"abs", .one = fabs},
    {"sqrt", .one = sqrt},
    {"exp", .one = exp},
    {"log", .one = log},
    {"ln", .one = log},
    {"log2", .one = log2},
    {"log10", .one = log10},
    {"sin", .one = sin},
    {"cos", .one = cos},
    {"tan", .one = tan},
    {"asin", .one = asin},
    {"acos", .one = acos},
    {"atan", .one = atan},
    {"sinh", .one = sinh},
    {"cosh", .one = cosh},
    {"tanh", .one = tanh},
    {"asinh", .one = asinh},
    {"acosh", .one = acosh},
    {"atanh", .one = atanh},
    {"erf", .one = erf},
    {"erfc", .one = erfc},
    {"sign", .one = sign, .whole = true},
    {"floor", .one = floor, .whole = true},
    {"ceil", .one = ceil, .whole = true},
    {"round", .one = round, .whole = true},
    {"rint", .one = rint, .whole = true},
    {"pow", .two = pow},
    {"atan2", .two = atan2},
    {"hypot", .two = hypot},
    {"mod", .two = modulo},
    {"min", .many = least},
    {"max", .many = greatest},
};

static const function *function_named(const char *name) {
    for (int i = 0; i < CSW_LENGTH(functions); i++)
        if (strcmp(functions[i].name, name) == 0)
            return &functions[i];
    return NULL;
}

const char *csw_expression_name_fault(const char *name) {
    const size_t length = strspn(name, name_letters);
    if (!length || name[length] || length > LONGEST_NAME || isdigit((unsigned char)*name))
        return "must be up to 64 of a-z, A-Z, 0-9 and _, and not start with a digit";
    if (function_named(name))
        return "is taken by a function";
    return strcmp(name, "pi") == 0 ? "is taken by the number pi" : NULL;
}

/* One pass over the text. It finds what muParser would accept with a meaning that the user did
   not intend, or refuse without naming the cause. */
typedef struct {
    csw_arena *arena;
    csw_variable *variables;
    int count, depth;
    bool compared[LONGEST_TEXT + 1]; /* at each depth, since the last of && || ? : , */
    bool after_value;
    int outer_operators; /* outside all parentheses */
    bool outer_call_whole, outer_test, outer_choice;
} scanner;

static csw_status scan_name(scanner *s, const char *name, bool called, csw_error *error) {
    csw_nearest nearest = {.typed = name};
    const function *known = function_named(name);
    if (known && !called)
        return CSW_FAIL(error, CSW_BAD_INPUT, "%s is a function: write %s(...)", name, name);
    s->outer_call_whole |= known && known->whole && !s->depth;
    if (known || strcmp(name, "pi") == 0)
        return CSW_OK;
    for (int i = 0; i < s->count; i++) {
        if (strcmp(s->variables[i].name, name) == 0) {
            s->variables[i].used = true;
            return CSW_OK;
        }
        if (!called)
            csw_nearest_offer(&nearest, s->variables[i].name);
    }
    if (!called)
        return CSW_FAIL(error, CSW_BAD_INPUT,
                        "'%s' is not x, a noise or a constant; the nearest is '%s'", name,
                        nearest.best);
    for (int i = 0; i < CSW_LENGTH(functions); i++)
        csw_nearest_offer(&nearest, functions[i].name);
    return CSW_FAIL(error, CSW_BAD_INPUT, "there is no function '%s'; the nearest is '%s'", name,
                    nearest.best);
}

static csw_status scan_operator(scanner *s, const char **at, csw_error *error) {
    const char first = *(*at)++, second = **at;
    const bool compares = first == '<' || first == '>' || (strchr("=!", first) && second == '='),
               joins = strchr("&|", first) && second == first;
    if (first == '=' && !compares)
        return CSW_FAIL(error, CSW_BAD_INPUT,
                        "it holds an assignment; give the right-hand side alone, or == to compare");
    if (first == '*' && second == '*')
        return CSW_FAIL(error, CSW_BAD_INPUT, "write a power as ^, not **");
    if (first == ',' && !s->depth)
        return CSW_FAIL(error, CSW_BAD_INPUT,
                        "a comma makes it a list, but it must be one value; decimals take a point");
    if (!compares && !joins && !strchr("+-*/^?:,", first))
        return isprint((unsigned char)first)
                   ? CSW_FAIL(error, CSW_BAD_INPUT, "'%c' is not an operator", first)
                   : CSW_FAIL(error, CSW_BAD_INPUT, "the character that opens '%s' is not ASCII",
                              *at - 1);
    if (compares && s->compared[s->depth])
        return CSW_FAIL(error, CSW_BAD_INPUT, "comparisons do not chain: write a < b && b < c");
    if (!strchr("+-*/^", first))
        s->compared[s->depth] = compares;
    *at += joins || (compares && second == '=');
    if (!s->depth) {
        s->outer_operators++;
        s->outer_test |= compares || joins;
        s->outer_choice |= first == '?';
    }
    s->after_value = false;
    return CSW_OK;
}

static csw_status scan_token(scanner *s, const char **at, csw_error *error) {
    const char *start = *at;
    if (*start == ')') {
        if (!s->depth--)
            return CSW_FAIL(error, CSW_BAD_INPUT, "a ')' has no '(' before it");
        s->after_value = true;
        ++*at;
        return CSW_OK;
    }
    if (!strchr(name_letters, *start) && !strchr("(.", *start))
        return scan_operator(s, at, error);
    if (s->after_value)
        return CSW_FAIL(error, CSW_BAD_INPUT, "an operator such as * is missing before '%.20s'",
                        start);
    if (*start == '(') {
        s->compared[++s->depth] = false;
        ++*at;
        return CSW_OK;
    }
    if (isdigit((unsigned char)*start) || *start == '.') {
        char *end;
        (void)strtod(start, &end);
        *at = end > start ? end : start + 1;
        s->after_value = true;
        return CSW_OK;
    }
    *at += strspn(start, name_letters);
    const char *name = csw_arena_printf(s->arena, "%.*s", (int)(*at - start), start);
    s->after_value = !function_named(name);
    return scan_name(s, name, **at == '(', error);
}

/* muParser takes no space between a function and its '('. */
static const char *tidy(csw_arena *arena, const char *text) {
    char *copy = CSW_NEW(arena, char, strlen(text) + 1), *end = copy;
    for (; *text; text++) {
        while (*text == '(' && end > copy && end[-1] == ' ')
            end--;
        *end++ = isspace((unsigned char)*text) ? ' ' : *text;
    }
    return copy;
}

static muParserHandle_t create_parser(csw_variable *variables, int count) {
    muParserHandle_t parser = mupCreate(muBASETYPE_FLOAT);
    mupClearFun(parser);
    mupClearConst(parser);
    mupDefineConst(parser, "pi", M_PI);
    for (const function *f = functions; f < functions + CSW_LENGTH(functions); f++) {
        if (f->one)
            mupDefineFun1(parser, f->name, f->one, true);
        else if (f->two)
            mupDefineFun2(parser, f->name, f->two, true);
        else
            mupDefineMultFun(parser, f->name, f->many, true);
    }
    for (int i = 0; i < count; i++)
        mupDefineVar(parser, variables[i].name, &variables[i].value);
    return parser;
}

csw_status csw_expression_compile(csw_expression *expression, csw_arena *arena, const char *text,
                                  csw_variable *variables, int count, csw_error *error) {
    if (strlen(text) > LONGEST_TEXT)
        return CSW_FAIL(error, CSW_BAD_INPUT, "it is longer than %d characters", LONGEST_TEXT);
    text = tidy(arena, text);
    scanner s = {.arena = arena, .variables = variables, .count = count};
    for (const char *at = text; *(at += strspn(at, " "));)
        CSW_TRY(scan_token(&s, &at, error));
    if (s.depth)
        return CSW_FAIL(error, CSW_BAD_INPUT, "a '(' is never closed");
    expression->whole = s.outer_operators ? s.outer_test && !s.outer_choice : s.outer_call_whole;
    expression->parser = create_parser(variables, count);
    mupSetExpr(expression->parser, text);
    mupEval(expression->parser); /* the first evaluation compiles */
    if (mupError(expression->parser))
        return CSW_FAIL(error, CSW_BAD_INPUT, "%s", mupGetErrorMsg(expression->parser));
    return CSW_OK;
}

/* Not mupEvalBulk, which compiles again at every call and starts threads. */
double csw_expression_value(const csw_expression *expression) {
    return mupEval(expression->parser);
}

void csw_expression_free(csw_expression *expression) {
    if (expression->parser)
        mupRelease(expression->parser);
}
