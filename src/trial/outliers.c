#include "trial/outliers.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { TAIL_SHARE = 10 }; /* one in this many of a label's rows lies past each end of its bulk */
static const double REACH = 8; /* widths of the bulk, within which no value moves */

typedef struct {
    double low, high;
} range;

static range bulk_of(const csw_measurements *data, int y_dim, int column, double *scratch) {
    range bulk = {INFINITY, -INFINITY};
    for (int first = 0, n; first < data->rows; first += n) { /* the rows come sorted by label */
        for (n = 0; first + n < data->rows && data->label[first + n] == data->label[first]; n++)
            scratch[n] = data->y[(size_t)(first + n) * y_dim + column];
        bulk.low = fmin(bulk.low, gsl_stats_select(scratch, 1, n, n / TAIL_SHARE));
        bulk.high = fmax(bulk.high, gsl_stats_select(scratch, 1, n, n - 1 - n / TAIL_SHARE));
    }
    return bulk;
}

/* Rises throughout, and stays within twice the reach. */
static double draw_in(range bulk, double value) {
    const double reach = REACH * (bulk.high - bulk.low);
    const double distance = fmax(bulk.low - value, value - bulk.high);
    if (reach == 0 || distance <= reach)
        return value;
    const double nearer = reach * (2 - 1 / (1 + log(distance / reach)));
    return value < bulk.low ? bulk.low - nearer : bulk.high + nearer;
}

const double *csw_outliers_draw_in(csw_arena *arena, const csw_measurements *data, int y_dim) {
    const size_t size = (size_t)data->rows * y_dim;
    double *y = CSW_NEW(arena, double, size), *scratch = CSW_NEW(arena, double, data->rows);
    for (int column = 0; column < y_dim; column++) {
        const range bulk = bulk_of(data, y_dim, column, scratch);
        for (size_t at = column; at < size; at += y_dim)
            y[at] = draw_in(bulk, data->y[at]);
    }
    return y;
}
