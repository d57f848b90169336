/* What the keys, lists and ranges of a sweep file mean. */
#ifndef CSW_GRAMMAR_H
#define CSW_GRAMMAR_H

#include "base/param.h"
#include "plan/term.h"

typedef struct {
    const char *name;
    const csw_component *const *components; /* to choose from by name; or NULL */
    const csw_component *only;              /* otherwise */
} csw_section;

/* channel, input, estimator, train and eval. */
enum { CSW_SECTIONS = 5 };
extern const csw_section csw_sections[CSW_SECTIONS];

typedef struct {
    const csw_term *settings, *seeds;
} csw_experiment;

typedef struct {
    const char *name; /* or NULL */
    int count;
    csw_experiment *experiments;
} csw_grammar;

/* Checks the file's form and its count of jobs. Values are checked once they are resolved. */
csw_status csw_grammar_read(csw_arena *arena, const csw_node *root, csw_grammar *sweep,
                            csw_error *error);

#endif
