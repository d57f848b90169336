/* What is known of a channel beyond its sampler. Only references, scoring and `critic: exact` may
   read it; training never does. */
#ifndef CSW_LAW_H
#define CSW_LAW_H

/* All zeros where the law is unknown. */
typedef struct {
    /* ln W(y | x): a density, or a probability where the output is a whole number. */
    double (*log_density)(const void *self, const double *x, const double *y);
    /* For labelled inputs: W as [labels][outputs], where y is 0 .. outputs - 1. */
    const double *matrix;
    int outputs;
} csw_law;

#endif
