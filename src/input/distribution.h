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

#endif
