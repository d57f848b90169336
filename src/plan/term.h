/* A sweep as sums and products of settings, so that it is counted before it is expanded. */
#ifndef CSW_TERM_H
#define CSW_TERM_H

#include "base/config.h"
#include "plan/tree.h"

typedef enum {
    CSW_TERM_VALUE, /* one setting */
    CSW_TERM_RANGE, /* one setting with each number of a range */
    CSW_TERM_ANY,   /* each child in turn */
    CSW_TERM_ALL    /* every combination of the children; the first varies slowest */
} csw_term_kind;

typedef struct csw_term {
    csw_term_kind kind;
    double count; /* of combinations */
    struct csw_term *first, *last, *next;
    /* Of a value or a range: */
    const char *key;
    const csw_node *source; /* the key as it was written */
    const csw_node *value;
    bool is_file;
    double from, step;
    int decimals;
} csw_term;

/* One setting of a combination. */
typedef struct csw_choice {
    const csw_term *term;
    int place; /* in a range */
    const struct csw_choice *earlier;
} csw_choice;

void csw_term_add(csw_term *parent, csw_term *child);
/* Turns a term whose value is {from, to, step} into a range. */
csw_status csw_term_read_range(csw_term *term, csw_error *error);

/* Visits each combination, which is given by its last choice. */
typedef csw_status csw_term_visitor(void *context, const csw_choice *last);
csw_status csw_term_expand(const csw_term *term, csw_term_visitor *visit, void *context);

/* Sets the choice's key. A relative file name is taken from `folder`. */
void csw_choice_apply(const csw_choice *choice, const char *folder, csw_config *config);

#endif
