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

/* `names` holds the component of each row; NULL for a section that has only one. */
static void compare_rows(csw_parameter *parameter, const char **names, int rows) {
    csw_index first_rows = {0};
    for (int row = 0; row < rows; row++) {
        const char *value = parameter->values[row];
        const int first =
            names && names[row] ? csw_index_add(&first_rows, hash(names[row]), row) : 0;
        parameter->varies |= !same(value, parameter->values[0]);
        parameter->separates |= !same(value, parameter->values[first]);
    }
    csw_index_free(&first_rows);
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
        const char *prefix = csw_arena_printf(arena, "%s.", csw_sections[s].name), **names = NULL;
        for (int i = 0; i < c.count; i++) {
            csw_parameter *parameter = &c.found[i];
            if (strncmp(parameter->key, prefix, strlen(prefix)) != 0)
                continue;
            compare_rows(parameter, names, c.rows);
            if (csw_parameter_is_name(parameter))
                names = parameter->values;
            table.parameter[table.count++] = *parameter;
        }
    }
    free(c.found);
    csw_index_free(&c.keys);
    return table;
}
