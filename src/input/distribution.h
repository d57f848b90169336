/* The law of one user's input, in a form that can be integrated exactly. */
#ifndef CSW_DISTRIBUTION_H
#define CSW_DISTRIBUTION_H

typedef enum {
    CSW_ATOMS,    /* `count` points, in any order, possibly repeated */
    CSW_PIECES,   /* scalar: `count` uniform laws on [low, high], which may overlap or be points */
    CSW_GAUSSIAN, /* zero mean, `variance` in each dimension */
    CSW_OPAQUE    /* only a sampler describes it */
} csw_distribution_kind;

typedef struct {
    csw_distribution_kind kind;
    int dim, count;
    const double *low, *high;  /* [count][dim]; for atoms, both are the positions */
    const double *probability; /* [count]; some may be 0 */
    double variance;
} csw_distribution;

typedef struct {
    double mean;        /* E X, or E|X| for a vector */
    double power, peak; /* E|X|^2 and the largest |X| */
} csw_moments;

/* Of atoms or pieces. */
csw_moments csw_distribution_moments(const csw_distribution *distribution);

/* E X^2 of a uniform law. */
static inline double csw_piece_power(double low, double high) {
    return (low * low + low * high + high * high) / 3;
}

#endif
