#include "base/stats.h"

#include <math.h>

void csw_stats_add(csw_stats *stats, double value) {
    const double step = value - stats->mean;
    stats->mean += step / ++stats->count;
    stats->squares += step * (value - stats->mean);
}

double csw_stats_variance(const csw_stats *stats) {
    return stats->count > 1 ? stats->squares / (stats->count - 1) : NAN;
}

double csw_stats_stderr(const csw_stats *stats) {
    return sqrt(csw_stats_variance(stats) / stats->count);
}

void csw_stats_add_all(csw_stats *stats, int n, const double *values) {
    double mean = 0, squares = 0;
    for (int i = 0; i < n; i++)
        mean += values[i];
    mean /= n;
    for (int i = 0; i < n; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    const double count = stats->count + n, shift = mean - stats->mean;
    stats->squares += squares + shift * shift * stats->count * n / count;
    stats->mean += shift * n / count;
    stats->count = count;
}
