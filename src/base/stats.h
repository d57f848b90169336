/* Running statistics. */
#ifndef CSW_STATS_H
#define CSW_STATS_H

/* Starts as all zeros. */
typedef struct {
    double count, mean, squares;
} csw_stats;

void csw_stats_add(csw_stats *stats, double value);
void csw_stats_add_all(csw_stats *stats, int n, const double *values); /* n >= 1 */
/* Both are NaN with fewer than two values. */
double csw_stats_variance(const csw_stats *stats);
double csw_stats_stderr(const csw_stats *stats);

static inline double csw_clamp(double value, double low, double high) {
    return value < low ? low : value > high ? high : value;
}

static inline int csw_min(int a, int b) {
    return a < b ? a : b;
}

static inline int csw_max(int a, int b) {
    return a > b ? a : b;
}

#endif
