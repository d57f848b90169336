/* Sorted arrays of numbers. */
#ifndef CSW_SORTED_H
#define CSW_SORTED_H

#include <gsl/gsl_sort_double.h>

/* How many of the values are below x. */
static inline int csw_sorted_rank(const double *values, int count, double x) {
    int low = 0;
    while (low < count) {
        const int middle = low + (count - low) / 2;
        if (values[middle] < x)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* Sorts, drops repeats, and returns the number left. */
static inline int csw_sorted_make(double *values, int count) {
    gsl_sort(values, 1, count);
    int kept = 0;
    for (int i = 0; i < count; i++)
        if (!kept || values[i] > values[kept - 1])
            values[kept++] = values[i];
    return kept;
}

#endif
