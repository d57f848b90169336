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
