/* Small numerical tools for training. They allocate nothing and call no BLAS, whose rounding
   differs from one CPU to the next and would change a job's bits. */
#ifndef CSW_NUMERIC_H
#define CSW_NUMERIC_H

#include <stdbool.h>

/* Overwrites the lower triangle of a[n][n] with L, where a = L L^T. False unless a is positive
   definite. */
bool csw_cholesky(int n, double *a);
/* v = L^-1 v, and v = L^-T v. */
void csw_solve_lower(int n, const double *lower, double *v);
void csw_solve_upper(int n, const double *lower, double *v);

/* The last index of a rising table whose entry is at most the value; 0 if there is none. */
static inline int csw_locate(const double *table, int count, double value) {
    int at = 0;
    for (; count > 1; count -= count / 2)
        at += table[at + count / 2] <= value ? count / 2 : 0;
    return at;
}

/* Linear interpolation in a table whose `from` rises, constant beyond its ends. count >= 2. */
double csw_interpolate(const double *from, const double *to, int count, double value);

/* For a falling function, the least point from `floor` up at which it is not positive, to within
   `tolerance` of 0. The search starts at `guess` with strides of `step`. */
double csw_first_feasible(double (*excess)(void *context, double at), void *context, double floor,
                          double guess, double step, double tolerance);

/* Fills order with the indices of keys[n], by rising key and then by index. scratch is [3 n]. */
void csw_order(int n, const float *keys, int *order, unsigned *scratch);

#endif
