/* The inside of csw_marginal: ln q(y) = ln sum_k p_k W(y | x_k). */
#ifndef CSW_MARGINAL_H
#define CSW_MARGINAL_H

#include "reference/reference.h"
#include "reference/tabulate.h"

#include <math.h>

#define CSW_NEGLIGIBLE_NATS 40.0 /* nats below the largest term of a sum */

struct csw_marginal {
    double (*log_density)(const csw_marginal *marginal, const double *y);
    const csw_channel *channel;
    /* The terms of the sum. With Gaussian noise, the points are outputs in units of the noise. */
    int count;
    const double *point, *log_weight;
    double constant;
    const double *whitening; /* [y_dim][y_dim] */
    const csw_table *table[2];
    int whole_count; /* ln q at the whole numbers from whole_start on */
    double whole_start;
    const double *whole;
};

/* The logarithm of a sum of exponentials, which starts as CSW_EMPTY_SUM. */
typedef struct {
    double top, rest;
} csw_log_sum;

#define CSW_EMPTY_SUM ((csw_log_sum){-INFINITY, 0})

static inline void csw_log_sum_add(csw_log_sum *sum, double term) {
    if (term > sum->top)
        *sum = (csw_log_sum){term, 1 + sum->rest * exp(sum->top - term)};
    else if (term > sum->top - CSW_NEGLIGIBLE_NATS)
        sum->rest += exp(term - sum->top);
}

static inline double csw_log_sum_total(csw_log_sum sum) {
    return sum.top + log(sum.rest);
}

static inline const double *csw_logarithms(csw_arena *arena, const double *values, int count) {
    double *result = CSW_NEW(arena, double, count);
    for (int k = 0; k < count; k++)
        result[k] = log(values[k]);
    return result;
}

/* For Y = H X + Z. Says whether it could. */
bool csw_marginal_make_linear(csw_arena *arena, csw_marginal *m, const csw_distribution *input);

#endif
