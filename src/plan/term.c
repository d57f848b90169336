#include "plan/term.h"

#include "base/text.h"

#include <math.h>
#include <stdio.h>

void csw_term_add(csw_term *parent, csw_term *child) {
    *(parent->last ? &parent->last->next : &parent->first) = child;
    parent->last = child;
    parent->count =
        parent->kind == CSW_TERM_ANY ? parent->count + child->count : parent->count * child->count;
}

csw_status csw_term_read_range(csw_term *term, csw_error *error) {
    const csw_node *map = term->value;
    const char *names[] = {"from", "to", "step"};
    double values[] = {NAN, NAN, 1};
    for (int i = 0; i < map->count; i++) {
        csw_nearest nearest = {.typed = map->keys[i]->text};
        int k = 0;
        for (; k < 3 && csw_node_place(map, names[k]) != i; k++)
            csw_nearest_offer(&nearest, names[k]);
        double digits;
        if (k == 3 && csw_number_parse(nearest.typed, &digits))
            return CSW_REJECT_NODE(error, map->keys[i],
                                   "'%s' has no value: write decimals with a point", nearest.typed);
        if (k == 3)
            return CSW_REJECT_NODE(error, map->keys[i],
                                   "a range for %s takes from, to and step, once each, not '%s'; "
                                   "the nearest is '%s'",
                                   term->key, nearest.typed, nearest.best);
        const char *text = map->items[i]->text;
        if (!text || !csw_number_parse(text, &values[k]) || fabs(values[k]) > 1e13)
            return CSW_REJECT_NODE(error, map->keys[i],
                                   "'%s' of %s is '%s', but must be a number from -1e13 to 1e13",
                                   names[k], term->key, text ? text : "");
    }
    const double from = values[0], to = values[1], step = values[2];
    if (isnan(from) || isnan(to))
        return CSW_REJECT_NODE(error, map, "a range for %s needs from and to", term->key);
    const double steps = (to - from) / step, scale = fmax(fmax(fabs(from), fabs(to)), 1e-30);
    if (step == 0 || steps < 0)
        return CSW_REJECT_NODE(error, map, "a step of %g never takes %s from %g to %g", step,
                               term->key, from, to);
    term->kind = CSW_TERM_RANGE;
    term->from = from;
    term->step = step;
    /* Both allow for binary rounding: 0 to 0.3 by 0.1 ends on exactly the number 0.3. */
    term->count = floor(steps + 1e-14 * scale / fabs(step)) + 1;
    term->decimals = 13 - (int)floor(log10(scale));
    return CSW_OK;
}

/* The siblings that are still to be combined, at each level of products. */
typedef struct rest {
    const csw_term *term;
    const struct rest *outer;
} rest;

typedef struct {
    csw_term_visitor *visit;
    void *context;
} visitor;

static csw_status expand(const visitor *v, const csw_term *term, const rest *todo,
                         const csw_choice *chosen);

static csw_status go_on(const visitor *v, const rest *todo, const csw_choice *chosen) {
    while (todo && !todo->term)
        todo = todo->outer;
    if (!todo)
        return v->visit(v->context, chosen);
    return expand(v, todo->term, &(rest){todo->term->next, todo->outer}, chosen);
}

static csw_status expand(const visitor *v, const csw_term *term, const rest *todo,
                         const csw_choice *chosen) {
    if (term->kind == CSW_TERM_ALL)
        return go_on(v, &(rest){term->first, todo}, chosen);
    if (term->kind == CSW_TERM_ANY)
        for (const csw_term *child = term->first; child; child = child->next)
            CSW_TRY(expand(v, child, todo, chosen));
    else
        for (int place = 0; place < term->count; place++)
            CSW_TRY(go_on(v, todo, &(csw_choice){term, place, chosen}));
    return CSW_OK;
}

csw_status csw_term_expand(const csw_term *term, csw_term_visitor *visit, void *context) {
    return expand(&(visitor){visit, context}, term, NULL, NULL);
}

static void apply_list(const csw_term *term, csw_config *config) {
    const csw_node *list = term->value;
    const int columns = list->items[0]->count, count = list->count * (columns ? columns : 1);
    const char **items = CSW_NEW(config->arena, const char *, count);
    for (int i = 0; i < count; i++)
        items[i] = (columns ? list->items[i / columns]->items[i % columns] : list->items[i])->text;
    csw_config_set(config, term->key, items, count, term->source->line)->columns = columns;
}

void csw_choice_apply(const csw_choice *choice, const char *folder, csw_config *config) {
    const csw_term *term = choice->term;
    if (term->value->kind == CSW_NODE_LIST) {
        apply_list(term, config);
        return;
    }
    const char *text = term->value->text;
    csw_number number;
    if (term->kind == CSW_TERM_RANGE) {
        char rounded[80];
        double value;
        snprintf(rounded, sizeof rounded, "%.*f", term->decimals,
                 term->from + choice->place * term->step);
        csw_number_parse(rounded, &value);
        number = csw_number_format(value);
        text = number.text;
    }
    if (term->is_file && text[0] != '/')
        text = csw_arena_printf(config->arena, "%s/%s", folder, text);
    csw_config_set(config, term->key, &text, 1, term->source->line);
}
