#include "plan/parameters.h"

#include "base/text.h"
#include "plan/canonical.h"
#include "plan/grammar.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

typedef struct {
    csw_arena *arena;
    int rows, row, count;
    csw_parameter *found;
    csw_index keys;
} collector;

static uint64_t hash(const char *text) {
    return XXH3_64bits(text, strlen(text));
}

static bool same(const char *a, const char *b) {
    return a == b || (a && b && strcmp(a, b) == 0);
}

static void take(void *context, const char *key, const char *value) {
    collector *c = context;
    const int column = csw_index_add(&c->keys, hash(key), c->count);
    if (column == c->count) {
        c->found = csw_resize(c->found, ++c->count, sizeof *c->found);
        c->found[column] = (csw_parameter){.key = csw_text_copy(c->arena, key, strlen(key)),
                                           .values = CSW_NEW(c->arena, const char *, c->rows),
                                           .numeric = true};
    }
    csw_parameter *parameter = &c->found[column];
    const char **cell = &parameter->values[c->row];
    if (c->row && same(cell[-1], value)) {
        *cell = cell[-1];
        return;
    }
    double number;
    *cell = csw_text_copy(c->arena, value, strlen(value));
    parameter->numeric &= csw_number_parse(value, &number) && !strstr(key, "_hash");
}

/* For each row, the first that has the same channel, or else the same input and estimator. */
static int *first_of_kind(csw_arena *arena, const csw_plan *plan, int rows, bool by_channel) {
    int *first = CSW_NEW(arena, int, rows);
    csw_index kinds = {0};
    for (int row = 0; row < rows; row++) {
        const csw_setup *setup = plan->setups ? &plan->setup[row] : NULL;
        const uint64_t kind = setup && !by_channel
                                  ? 3 * hash(setup->input) + hash(setup->estimator)
                                  : hash(plan->point[setup ? setup->point : row].channel);
        first[row] = csw_index_add(&kinds, kind, row);
    }
    csw_index_free(&kinds);
    return first;
}

bool csw_parameter_is_name(const csw_parameter *parameter) {
    return strcmp(strchr(parameter->key, '.'), ".name") == 0;
}

csw_parameters csw_parameters_collect(csw_arena *arena, const csw_plan *plan) {
    collector c = {.arena = arena, .rows = plan->setups ? plan->setups : plan->points};
    for (; c.row < c.rows; c.row++)
        csw_canonical_read(plan->setups ? plan->setup[c.row].text : plan->point[c.row].text, take,
                           &c);
    csw_parameters table = {0, CSW_NEW(arena, csw_parameter, c.count)};
    for (int s = 0; s < CSW_SECTIONS; s++) {
        const char *prefix = csw_arena_printf(arena, "%s.", csw_sections[s].name);
        const int *first = first_of_kind(arena, plan, c.rows, s == 0);
        for (int i = 0; i < c.count; i++) {
            csw_parameter *parameter = &c.found[i];
            if (strncmp(parameter->key, prefix, strlen(prefix)) != 0)
                continue;
            for (int row = 0; row < c.rows; row++) {
                parameter->varies |= !same(parameter->values[row], parameter->values[0]);
                parameter->separates |=
                    !same(parameter->values[row], parameter->values[first[row]]);
            }
            table.parameter[table.count++] = *parameter;
        }
    }
    free(c.found);
    csw_index_free(&c.keys);
    return table;
}
