/* The settings of many configurations, as a table with a column for each key. */
#ifndef CSW_PARAMETERS_H
#define CSW_PARAMETERS_H

#include "plan/plan.h"

typedef struct {
    const char *key;     /* "channel.peak" */
    const char **values; /* for each row; NULL where it has no such key */
    bool numeric;        /* every value is a number */
    bool varies;         /* between any two rows; lacking the key counts as a value */
    bool separates; /* between rows of one channel; outside that section, of one input and estimator
                     */
} csw_parameter;

typedef struct {
    int count;
    csw_parameter *parameter; /* by section */
} csw_parameters;

/* The rows are the plan's setups, or its points if it has none. */
csw_parameters csw_parameters_collect(csw_arena *arena, const csw_plan *plan);

/* "channel.name" and its like. */
bool csw_parameter_is_name(const csw_parameter *parameter);

#endif
