/* A model of a channel that gives only a sampler and a log density. Samples at a set of knots show
   how fast the output moves with x, and where it lies; the density is then integrated by
   Gauss-Legendre panels. How far the rows are from summing to 1 measures the rule's error. */
#include "reference/model.h"

#include "base/numeric.h"
#include "base/stats.h"
#include "reference/sorted.h"

#include <cblas.h>
#include <gsl/gsl_integration.h>
#include <math.h>

enum { DRAWS = 64, EVEN_KNOTS = 37, OCTAVES = 64, MOST_KNOTS = 4096, ORDER = 4, TESTS = 256 };
enum { MOST_NODES = 1 << 16, LONGEST_ROW = 1 << 14, MOST_ENTRIES = 1 << 21 };

#define SEPARATION 0.2 /* between neighbouring knots; 0.9 standard deviations if Gaussian */
#define WORST_ERROR 0.05

typedef struct {
    double x, y[DRAWS]; /* y rises */
    double spread, low, high;
} knot;

typedef struct {
    int count;
    knot *knots;
    double x[MOST_KNOTS], scale[MOST_KNOTS];
} survey;

static double log_density(const csw_channel *channel, double x, double y) {
    return channel->law.log_density(channel->sampler.self, &x, &y);
}

/* Steps outwards from a sample until the mass beyond looks negligible. */
static double find_edge(const csw_channel *channel, const knot *k, double from, double direction) {
    double distance = k->spread / 4;
    for (int step = 0; step < 160; step++) {
        distance = channel->sampler.y_whole ? ceil(1.25 * distance) : 1.25 * distance;
        if (!(log_density(channel, k->x, from + direction * distance) + log(distance) > -30))
            break;
    }
    return from + direction * distance;
}

static bool draw(const csw_channel *channel, csw_rng *rng, double x, knot *k) {
    double inputs[DRAWS];
    for (int i = 0; i < DRAWS; i++)
        inputs[i] = k->x = x;
    channel->sampler.sample(channel->sampler.self, rng, DRAWS, inputs, k->y);
    if (!isfinite(cblas_dasum(DRAWS, k->y, 1)))
        return false;
    gsl_sort(k->y, 1, DRAWS);
    k->spread = fmax(k->y[3 * DRAWS / 4] - k->y[DRAWS / 4], channel->sampler.y_whole);
    k->low = find_edge(channel, k, k->y[0], -1);
    k->high = find_edge(channel, k, k->y[DRAWS - 1], 1);
    return k->spread > 0;
}

/* The triangular discrimination: 0 for equal laws, 1 for disjoint ones. */
static double separation(const csw_channel *channel, const knot *a, const knot *b) {
    double sum = 0;
    for (int i = 0; i < 2 * DRAWS; i++) {
        const double y = (i < DRAWS ? a : b)->y[i % DRAWS];
        const double contrast = log_density(channel, a->x, y) - log_density(channel, b->x, y);
        sum += isnan(contrast) ? 1 : pow(tanh(contrast / 2), 2);
    }
    return sum / (2 * DRAWS);
}

/* Adds knots up to `next`, halving the way until neighbours are alike. */
static bool reach_knot(const csw_channel *channel, csw_rng *rng, survey *s, const knot *next,
                       int halvings) {
    const knot *last = &s->knots[s->count - 1];
    if (halvings && separation(channel, last, next) > SEPARATION) {
        knot middle;
        return draw(channel, rng, (last->x + next->x) / 2, &middle) &&
               reach_knot(channel, rng, s, &middle, halvings - 1) &&
               reach_knot(channel, rng, s, next, halvings - 1);
    }
    if (s->count == MOST_KNOTS)
        return false;
    s->knots[s->count++] = *next;
    return true;
}

/* An even spread, and octaves down to the input's own size, which may be far below the range. */
static int first_knots(const csw_model *model, double *x) {
    const double size = csw_constraint_scale(model->channel->sampler.constraint);
    int count = 0;
    for (int i = 0; i < EVEN_KNOTS; i++)
        x[count++] = model->low + (model->high - model->low) * i / EVEN_KNOTS;
    x[count++] = model->high;
    for (int octave = 0; octave < OCTAVES; octave++) {
        for (int side = -1; side <= 1; side += 2) {
            x[count] = octave ? side * ldexp(size, octave - 4) : 0;
            count += x[count] > model->low && x[count] < model->high &&
                     fabs(x[count]) < (model->high - model->low) / EVEN_KNOTS / 2;
        }
    }
    return csw_sorted_make(x, count);
}

static bool place_knots(const csw_model *model, csw_rng *rng, survey *s) {
    s->count = 1;
    if (!draw(model->channel, rng, model->low, s->knots))
        return false;
    double x[EVEN_KNOTS + 2 * OCTAVES + 1];
    const int count = first_knots(model, x);
    /* A range of one point is a knot twice over. */
    for (int i = count > 1; i < count; i++) {
        knot next;
        if (!draw(model->channel, rng, x[i], &next) ||
            !reach_knot(model->channel, rng, s, &next, 30))
            return false;
    }
    for (int i = 0; i < s->count; i++) {
        s->x[i] = s->knots[i].x;
        s->scale[i] = fmin(i ? s->x[i] - s->x[i - 1] : INFINITY,
                           i + 1 < s->count ? s->knots[i + 1].x - s->x[i] : INFINITY);
    }
    /* A step of one scale must not pass over a stretch where the scale is much smaller. */
    for (int i = 1; i < s->count; i++)
        s->scale[i] = fmin(s->scale[i], s->scale[i - 1] + (s->x[i] - s->x[i - 1]) / 2);
    for (int i = s->count - 2; i >= 0; i--)
        s->scale[i] = fmin(s->scale[i], s->scale[i + 1] + (s->x[i + 1] - s->x[i]) / 2);
    return true;
}

static double probed_scale(const csw_model *model, double x) {
    const survey *s = model->self;
    return csw_interpolate(s->x, s->scale, s->count, x);
}

/* Returns the row's sum. */
static double integrate(const csw_model *model, double x, csw_row *row) {
    const survey *s = model->self;
    const knot *k = &s->knots[csw_locate(s->x, s->count - 1, x)];
    csw_row_open_between(model, row, fmin(k[0].low, k[1].low), fmax(k[0].high, k[1].high));
    for (int j = 0; j < row->count; j++)
        csw_row_set(row, j,
                    model->log_weight[row->first + j] +
                        log_density(model->channel, x, model->node[row->first + j]));
    return cblas_dasum(row->count, row->mass, 1);
}

static void probed_row(const csw_model *model, double x, csw_row *row) {
    const double sum = integrate(model, x, row);
    cblas_dscal(row->count, 1 / sum, row->mass, 1);
    row->own = row->own / sum - log(sum);
}

static double panel_width(const survey *s, double y) {
    double width = INFINITY;
    for (const knot *k = s->knots; k < s->knots + s->count; k++) {
        const double wanted = k->spread + fabs(y - k->y[DRAWS / 2]) / 2;
        width = wanted < width ? wanted : width;
    }
    return width;
}

/* Panels meet at 0, where many densities start. */
static bool place_nodes(csw_arena *arena, csw_model *model, double fineness, int most_outputs) {
    const survey *s = model->self;
    double y = INFINITY, high = -INFINITY;
    for (int i = 0; i < s->count; i++) {
        y = fmin(y, s->knots[i].low);
        high = fmax(high, s->knots[i].high);
    }
    double *node = CSW_NEW(arena, double, most_outputs);
    double *log_weight = CSW_NEW(arena, double, most_outputs);
    gsl_integration_glfixed_table *rule = gsl_integration_glfixed_table_alloc(ORDER);
    int count = 0;
    while (y < high && count + ORDER <= most_outputs) {
        if (model->channel->sampler.y_whole) {
            node[count++] = y++;
            continue;
        }
        const double end = fmin(y + panel_width(s, y) / fineness, y < 0 ? 0 : INFINITY);
        for (int i = 0; i < ORDER; i++, count++) {
            double weight;
            gsl_integration_glfixed_point(y, end, i, &node[count], &weight, rule);
            log_weight[count] = log(weight);
        }
        y = end;
    }
    gsl_integration_glfixed_table_free(rule);
    model->node = node;
    model->log_weight = log_weight;
    model->outputs = count;
    return y >= high;
}

/* Sets the error, and returns the length of the longest row. */
static int test_rule(csw_arena *arena, csw_model *model, csw_rng rng) {
    const survey *s = model->self;
    csw_row row = csw_row_create(arena, model);
    double worst = 0;
    int longest = 0;
    for (int test = 0; test < csw_max(TESTS, s->count); test++) {
        const double *from = &s->x[test % (s->count - 1)];
        const double x = *from + (from[1] - *from) * csw_rng_uniform(&rng);
        worst = fmax(worst, fabs(integrate(model, x, &row) - 1));
        longest = csw_max(longest, row.count);
    }
    /* A divergence weights the same error by a log ratio of a few nats. */
    model->error = 8 * worst + (model->channel->sampler.y_whole ? 0 : 1e-7);
    return longest;
}

bool csw_model_probe(csw_arena *arena, csw_model *model, int most_outputs) {
    const csw_channel *channel = model->channel;
    if (!channel->law.log_density || channel->sampler.x_dim > 1 || channel->sampler.y_dim > 1 ||
        channel->sampler.constraint->labels)
        return false;
    survey *s = CSW_NEW(arena, survey, 1);
    s->knots = CSW_NEW(arena, knot, MOST_KNOTS);
    csw_rng rng = csw_rng_stream(0, 0);
    if (!place_knots(model, &rng, s))
        return false;
    model->self = s;
    model->row = probed_row;
    model->scale = probed_scale;
    model->error = INFINITY;
    for (int fineness = 1; fineness <= 1024 && model->error > 1.1e-7; fineness *= 2) {
        csw_model finer = *model;
        if (!place_nodes(arena, &finer, fineness, csw_min(most_outputs, MOST_NODES)))
            break;
        const int longest = test_rule(arena, &finer, rng);
        if (finer.error < model->error)
            *model = finer;
        if (channel->sampler.y_whole || 2 * longest > csw_min(LONGEST_ROW, MOST_ENTRIES / s->count))
            break;
    }
    return model->error < WORST_ERROR;
}
