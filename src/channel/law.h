/* What is known of a channel beyond its sampler. Only references, scoring and `critic: exact` may
   read it; training never does. */
#ifndef CSW_LAW_H
#define CSW_LAW_H

/* Y = H X + Z with white Gaussian Z. */
typedef struct {
    int x_dim, y_dim;
    const double *matrix; /* [y_dim][x_dim]; NULL for the identity */
    double noise_sd;      /* in each dimension */
} csw_linear;

/* One row of H x. */
static inline double csw_linear_mean(const csw_linear *linear, const double *x, int row) {
    if (!linear->matrix)
        return x[row];
    double sum = 0;
    for (int d = 0; d < linear->x_dim; d++)
        sum += linear->matrix[row * linear->x_dim + d] * x[d];
    return sum;
}

/* A shape of law whose integrals and tails the references know. */
typedef enum {
    CSW_LAW_OTHER,
    CSW_LAW_LINEAR,   /* `linear` */
    CSW_LAW_POISSON,  /* Poisson(x + `dark`) */
    CSW_LAW_FADING,   /* CN(0, 1 + |x|^2) */
    CSW_LAW_QUANTIZED /* the cell of x + N(0, 1) among `outputs` - 1 `thresholds` */
} csw_law_family;

/* All zeros where the law is unknown. */
typedef struct {
    /* ln W(y | x): a density, or a probability where the output is a whole number. */
    double (*log_density)(const void *self, const double *x, const double *y);
    /* For labelled inputs: W as [labels][outputs], where y is 0 .. outputs - 1. */
    const double *matrix;
    int outputs;
    csw_law_family family;
    const csw_linear *linear;
    double dark;
    const double *thresholds;
} csw_law;

/* ln P(low < Z < high) for a standard normal Z, accurate far into either tail. */
double csw_normal_log_mass(double low, double high);
/* ln of the Poisson probability of a count, continued to real counts. */
double csw_poisson_log_mass(double count, double rate);

#endif
