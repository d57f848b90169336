#include "channel/constraint.h"

#include <math.h>

csw_constraint csw_constraint_none(int dim) {
    return (csw_constraint){.dim = dim, .peak = INFINITY, .budget = {INFINITY, INFINITY}};
}

double csw_constraint_cost(const csw_constraint *constraint, csw_cost cost, const double *x) {
    if (constraint->labels)
        return constraint->label_costs && cost == CSW_COST_MEAN ? constraint->label_costs[(int)*x]
                                                                : 0;
    double power = 0;
    for (int d = 0; d < constraint->dim; d++)
        power += x[d] * x[d];
    return cost == CSW_COST_POWER ? power : sqrt(power);
}

double csw_constraint_floor(const csw_constraint *constraint) {
    return constraint->nonnegative ? 0 : -constraint->peak;
}

double csw_constraint_fit(const csw_constraint *constraint, double peak, double mean,
                          double power) {
    return fmin(constraint->peak / peak, fmin(constraint->budget[CSW_COST_MEAN] / mean,
                                              sqrt(constraint->budget[CSW_COST_POWER] / power)));
}

double csw_constraint_scale(const csw_constraint *constraint) {
    return csw_constraint_fit(constraint, 1, 1, 1);
}

double csw_constraint_flat_peak(const csw_constraint *constraint) {
    const double dim = constraint->dim;
    return csw_constraint_fit(constraint, 1, dim / (dim + 1), dim / (dim + 2));
}

bool csw_constraint_clamp(const csw_constraint *constraint, double *x) {
    const double floor = csw_constraint_floor(constraint);
    bool moved = false;
    for (int d = 0; d < constraint->dim; d++) {
        if (x[d] < floor && (constraint->nonnegative || constraint->dim == 1)) {
            x[d] = floor;
            moved = true;
        }
    }
    const double norm = csw_constraint_cost(constraint, CSW_COST_MEAN, x);
    if (!(norm > constraint->peak))
        return moved;
    /* A vector stops a rounding error short, so that its norm never reads above the peak. */
    for (int d = 0; d < constraint->dim; d++)
        x[d] = constraint->dim == 1 ? constraint->peak
                                    : x[d] * (constraint->peak / norm) * (1 - 1e-15);
    return true;
}
