/* What one user's input must satisfy. Averages hold for the distribution, not for one batch. */
#ifndef CSW_CONSTRAINT_H
#define CSW_CONSTRAINT_H

#include <stdbool.h>

typedef enum {
    CSW_COST_MEAN,  /* |x|, or the cost of a label */
    CSW_COST_POWER, /* |x|^2, summed over dimensions */
    CSW_COSTS
} csw_cost;

typedef struct {
    int dim;
    bool nonnegative;
    double peak;              /* on the norm of x; INFINITY for none */
    double budget[CSW_COSTS]; /* on the mean of each cost; INFINITY for none */
    /* A finite set of inputs with no geometry: x is 0 .. labels - 1. Otherwise 0. */
    int labels;
    const char *const *label_names;
    const double *label_costs; /* or NULL */
} csw_constraint;

/* No limit of any kind. */
csw_constraint csw_constraint_none(int dim);
double csw_constraint_cost(const csw_constraint *constraint, csw_cost cost, const double *x);
/* The least value of a scalar input. */
double csw_constraint_floor(const csw_constraint *constraint);
/* The largest norm that a constant input may have. */
double csw_constraint_scale(const csw_constraint *constraint);
/* The largest factor by which a law of this peak, mean norm and power may be scaled. */
double csw_constraint_fit(const csw_constraint *constraint, double peak, double mean, double power);
/* The largest norm of an input that is uniform on an interval or a ball. */
double csw_constraint_flat_peak(const csw_constraint *constraint);
/* Moves x to the nearest point that the peak and the sign allow, and says whether it moved. */
bool csw_constraint_clamp(const csw_constraint *constraint, double *x);

#endif
