/* Parameter descriptors. They alone drive validation, `capsweep list`, job identity and the stored
   configuration. */
#ifndef CSW_PARAM_H
#define CSW_PARAM_H

#include "base/config.h"

typedef enum {
    CSW_REAL,
    CSW_INTEGER,
    CSW_WORD,
    CSW_TEXT,
    CSW_FILE /* a path; a job's identity holds the contents instead */
} csw_param_kind;

typedef enum {
    CSW_SCALAR,
    CSW_LIST,
    CSW_MATRIX,
    CSW_MAP /* scalars under keys of the user's choice: "channel.constants.a" */
} csw_param_shape;

struct csw_param {
    const char *name;
    csw_param_kind kind;
    csw_param_shape shape;
    double min, max;      /* of a number, ends included */
    int max_items;        /* of a list or a matrix */
    const char *words;    /* allowed, also in place of a number; separated by spaces */
    const char *fallback; /* the default, in the form of csw_config_set_text */
    bool required;
    const char *unit, *help;
    /* Whether the key has an effect, given the keys resolved before it. NULL: always. */
    bool (*applies)(const csw_config *config);
    const char *needs; /* completes "it needs ..." where it has none */
};

/* What users see of a channel, an input, an estimator, `train` or `eval`. */
typedef struct {
    const char *name;
    const char *summary;            /* the equation, or a sentence */
    const csw_param *const *params; /* ends with NULL */
} csw_component;

#define CSW_PARAMS(...) ((const csw_param *const[]){__VA_ARGS__, NULL})
#define CSW_NO_PARAMS ((const csw_param *const[]){NULL})

/* The component of a NULL-terminated list with this name, in any letter case. Otherwise NULL, and
   an error that suggests the nearest. `section` is "channel", "input" or "estimator". */
const csw_component *csw_component_find(const csw_component *const *list, const char *section,
                                        const char *name, int line, csw_error *error);
/* Finds the component that "<section>.name" names, and spells that setting as it does. */
const csw_component *csw_component_choose(const csw_component *const *list, csw_config *config,
                                          const char *section, csw_error *error);

/* Checks every key of a section against the descriptors, parses numbers, adds defaults and marks
   the keys that have no effect. */
csw_status csw_params_resolve(const csw_component *component, csw_config *config,
                              const char *section, csw_error *error);

#endif
