/* A slow log density of one variable, made quick by Chebyshev series on panels that adapt to it. */
#ifndef CSW_TABULATE_H
#define CSW_TABULATE_H

#include "base/arena.h"

#include <gsl/gsl_math.h>

typedef struct csw_table csw_table;

/* The edges rise, and mark the places where the function may change abruptly. */
const csw_table *csw_table_create(csw_arena *arena, gsl_function function, const double *edges,
                                  int count);
/* Within about 1e-8. Calls the function outside the edges, and wherever no series fits it. */
double csw_table_value(const csw_table *table, double x);

#endif
