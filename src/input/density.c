/* `density`: a fine histogram whose logarithm is learned at a few dozen knots. It starts flat.
   A scalar one also has an atom at each hard end, where the best input always has one. */
#include "base/numeric.h"
#include "base/stats.h"
#include "input/cells.h"
#include "input/ruler.h"
#include "input/shell.h"

#include <math.h>

enum { BLUR = 8, MOST_KNOTS = 97 };
static const double RATE = 0.1, EXPLORE = 0.2, SHAPE_RATE = 6;

typedef struct {
    csw_input input;
    csw_shell shell;
    int bins, rounds;
    double *low, *high; /* of each cell, in x or in its radius: the bins, then the walls */
    float *level;       /* the log density of the same */
} density;

static csw_distribution radius_law(const density *h) {
    return (csw_distribution){CSW_PIECES, 1,       h->input.cells->most,
                              h->low,     h->high, .probability = h->input.cells->probability};
}

static csw_distribution law(const csw_input *input) {
    const density *h = (const density *)input;
    return csw_shell_law(&h->shell, radius_law(h));
}

static csw_extent extent(const csw_input *input) {
    const density *h = (const density *)input;
    return csw_shell_extent(&h->shell, radius_law(h));
}

static void draw(csw_input *input, csw_rng *rng, int n, bool explore) {
    const density *h = (const density *)input;
    csw_cells_draw(input, rng, n, explore);
    for (int i = 0; i < n; i++) {
        const double low = h->low[input->cell[i]], high = h->high[input->cell[i]];
        const double radius = low + (high - low) * csw_rng_uniform(rng);
        csw_shell_lift(&h->shell, rng, i, radius < high ? radius : high, input->x);
    }
}

static void log_density(const csw_input *input, int n, const double *x, float *out) {
    const density *h = (const density *)input;
    const int dim = input->constraint->dim;
    const double area = csw_shell_log_area(&h->shell);
    for (int i = 0; i < n; i++) {
        const double radius = dim == 1 ? x[i] : csw_shell_radius(&h->shell, x + (size_t)i * dim);
        const bool inside = radius >= h->low[0] && radius <= h->high[h->bins - 1];
        out[i] = inside ? h->level[csw_locate(h->low, h->bins, radius)] : -INFINITY;
        for (int w = 0; w < input->walls; w++)
            out[i] = radius == input->wall[w] ? h->level[h->bins + w] : out[i];
        if (inside && dim > 1)
            out[i] -= (float)(area + (dim - 1) * log(radius));
    }
}

static void project(density *h, double rate) {
    csw_cells_project(h->input.cells, rate);
    for (int k = 0; k < h->input.cells->most; k++)
        h->level[k] =
            (float)log(h->input.cells->probability[k] / (k < h->bins ? h->high[k] - h->low[k] : 1));
}

static void learn(csw_input *input, const csw_feedback *feedback) {
    density *h = (density *)input;
    const double rate = csw_cells_learn(input, feedback, RATE);
    csw_shell_learn(&h->shell, feedback, input->cells->advantage, SHAPE_RATE * rate);
    project(h, rate);
}

/* Short rounds let the estimator whiten afresh as the law changes. The last one is long. */
static void begin_round(density *h, int number) {
    const bool last = number + 1 == h->rounds;
    *h->input.round = (csw_round){number, last ? 0.6 : 0.4 / (h->rounds - 1), .last = last};
}

static void next_round(csw_input *input, csw_score score) {
    (void)score;
    begin_round((density *)input, input->round->number + 1);
}

typedef struct {
    double bulk, at_origin, growth;
    double wall[2]; /* the arcs of hard ends, near which the best input ripples; else infinite */
} knot_plan;

static double spacing(const void *context, double arc) {
    const knot_plan *plan = context;
    const double to_wall = fmax(0, fmin(arc - plan->wall[0], plan->wall[1] - arc));
    return fmin(fmin(plan->bulk, plan->at_origin + plan->growth * fabs(arc)),
                fmax(0.4, plan->bulk / 200) + to_wall / 3);
}

static int place_knots(const csw_ruler *ruler, const csw_constraint *constraint, double *knots) {
    /* Flashes far above the budget pay only where the noise or the sign makes them cheap. */
    const double reach =
        ruler->even && !constraint->nonnegative ? csw_budget_reach(constraint) : INFINITY;
    const double low = fmax(ruler->low, -reach), high = fmin(ruler->high, reach);
    const double first = csw_ruler_arc(ruler, low), last = csw_ruler_arc(ruler, high);
    const double root = sqrt(constraint->dim);
    const bool floored = constraint->dim == 1 && low == csw_constraint_floor(constraint);
    const knot_plan plan = {
        .bulk = fmax(0.5, (last - first) / 40),
        .at_origin = 0.4 * csw_ruler_arc(ruler, csw_constraint_scale(constraint)) / root,
        .growth = 0.2 / root,
        .wall = {floored ? first : -INFINITY, high == constraint->peak ? last : INFINITY}};
    return csw_ruler_mark(ruler, low, high, spacing, &plan, MOST_KNOTS, knots);
}

/* Flat as far out as the budgets allow, with an edge soft enough for learning to move. */
static double flat_log_density(const csw_constraint *constraint, double x) {
    const double width = csw_constraint_flat_peak(constraint);
    const double edge = width < constraint->peak ? 0.9 * width : width;
    return -fmin((10 + 2 * constraint->dim) * fmax(0, fabs(x) / edge - 1),
                 10 + 8 * constraint->dim);
}

static void lay_cells(density *h, const double *knots) {
    const csw_input *input = &h->input;
    const csw_constraint *constraint = input->constraint;
    const double unit = csw_constraint_flat_peak(constraint);
    csw_cells *cells = input->cells;
    for (int k = 0; k < h->bins; k++) {
        const double *knot = knots + k / BLUR, part = (k % BLUR + 0.5) / BLUR;
        h->low[k] = k ? h->high[k - 1] : knot[0];
        h->high[k] = knot[1] - (knot[1] - knot[0]) * (BLUR - 1 - k % BLUR) / BLUR;
        cells->knot[k] = k / BLUR;
        cells->part[k] = part;
        cells->probability[k] = (h->high[k] - h->low[k]) / unit *
                                pow(fabs(h->low[k] + h->high[k]) / 2 / unit, constraint->dim - 1) *
                                exp((1 - part) * flat_log_density(constraint, knot[0]) +
                                    part * flat_log_density(constraint, knot[1]));
    }
    for (int w = 0; w < input->walls; w++) {
        const int k = h->bins + w;
        h->low[k] = h->high[k] = input->wall[w];
        cells->probability[k] = csw_ruler_grain(input->ruler, constraint, &input->wall[w]) / unit *
                                exp(flat_log_density(constraint, input->wall[w])) / 2;
    }
    for (int k = 0; k < cells->most; k++) {
        cells->cost[CSW_COST_MEAN][k] = fabs(h->low[k] + h->high[k]) / 2;
        cells->cost[CSW_COST_POWER][k] = csw_piece_power(h->low[k], h->high[k]);
    }
    cells->state->count = cells->most;
}

static csw_input *create(csw_input_setup *setup) {
    static const csw_input_ops ops = {draw, law, extent, log_density, learn, next_round};
    const csw_constraint *constraint = csw_input_constraint(setup);
    double knots[MOST_KNOTS];
    const int count = place_knots(csw_input_ruler(setup), constraint, knots);
    density *h = csw_input_alloc(setup, sizeof *h, "density", &ops);
    if (constraint->dim == 1 && knots[0] == csw_constraint_floor(constraint))
        h->input.wall[h->input.walls++] = knots[0];
    if (constraint->dim == 1 && knots[count - 1] == constraint->peak)
        h->input.wall[h->input.walls++] = constraint->peak;
    h->shell = csw_shell_create(setup);
    h->bins = BLUR * (count - 1);
    h->rounds = h->shell.learns ? 5 : 2;
    const int most = h->bins + h->input.walls;
    h->low = CSW_NEW(setup->arena, double, most);
    h->high = CSW_NEW(setup->arena, double, most);
    h->level = CSW_STATE(setup->arena, float, most);
    h->input.cells = csw_cells_create(setup, most, EXPLORE);
    lay_cells(h, knots);
    project(h, 0);
    begin_round(h, 0);
    return &h->input;
}

static csw_input_traits traits(const csw_config *config) {
    (void)config;
    return (csw_input_traits){0};
}

const csw_input_type csw_input_density = {
    .about = {"density", "A continuous law with a known density, learned from a flat start",
              CSW_NO_PARAMS},
    .traits = traits,
    .create = create,
};
