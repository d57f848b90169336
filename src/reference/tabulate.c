#include "reference/tabulate.h"

#include "base/numeric.h"

#include <gsl/gsl_chebyshev.h>
#include <gsl/gsl_statistics_double.h>

enum { ORDER = 13, MOST_SPLITS = 8192, DEEPEST = 40 };

#define TOLERANCE 1e-8
#define UNSEEN                                                                                     \
    (-50.0) /* no output falls where the log density is lower, so no effort goes there             \
             */

typedef struct {
    double coefficient[ORDER + 1];
    bool fits;
} panel;

struct csw_table {
    gsl_function function;
    int count, splits;
    double *edge; /* [count + 1] */
    panel *panels;
};

static gsl_cheb_series series_of(const panel *p, double low, double high) {
    return (gsl_cheb_series){.c = (double *)p->coefficient, .order = ORDER, .a = low, .b = high};
}

static void add_panels(csw_table *table, double low, double high, int depth) {
    panel *p = &table->panels[table->count];
    double values[ORDER + 1];
    gsl_cheb_series series = series_of(p, low, high);
    series.f = values;
    gsl_cheb_init(&series, &table->function, low, high);
    /* The series has no node at either end, so a step that hides there shows here. */
    const double ends[2] = {GSL_FN_EVAL(&table->function, low),
                            GSL_FN_EVAL(&table->function, high)};
    p->fits = fabs(p->coefficient[ORDER]) + fabs(p->coefficient[ORDER - 1]) +
                  fabs(gsl_cheb_eval(&series, low) - ends[0]) +
                  fabs(gsl_cheb_eval(&series, high) - ends[1]) <
              TOLERANCE;
    const bool matters = fmax(gsl_stats_max(values, 1, ORDER + 1), fmax(ends[0], ends[1])) > UNSEEN;
    const double middle = (low + high) / 2;
    if (!p->fits && matters && depth < DEEPEST && table->splits < MOST_SPLITS && low < middle &&
        middle < high) {
        table->splits++;
        add_panels(table, low, middle, depth + 1);
        add_panels(table, middle, high, depth + 1);
    } else {
        table->edge[++table->count] = high;
    }
}

const csw_table *csw_table_create(csw_arena *arena, gsl_function function, const double *edges,
                                  int count) {
    csw_table *table = CSW_NEW(arena, csw_table, 1);
    *table = (csw_table){.function = function,
                         .edge = CSW_NEW(arena, double, count + MOST_SPLITS),
                         .panels = CSW_NEW(arena, panel, count + MOST_SPLITS)};
    table->edge[0] = count ? edges[0] : 0;
    for (int e = 0; e + 1 < count; e++)
        add_panels(table, edges[e], edges[e + 1], 0);
    return table;
}

double csw_table_value(const csw_table *table, double x) {
    const int at = csw_locate(table->edge, table->count + 1, x);
    if (at == table->count || !(x >= table->edge[0]) || !table->panels[at].fits)
        return GSL_FN_EVAL(&table->function, x);
    const gsl_cheb_series series =
        series_of(&table->panels[at], table->edge[at], table->edge[at + 1]);
    return gsl_cheb_eval(&series, x);
}
