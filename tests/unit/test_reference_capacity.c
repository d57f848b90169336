/* Capacity brackets against closed forms, another solver's values, and each other. */
#include "base/stats.h"
#include "reference/bounds.h"
#include "reference/reference.h"
#include "reference/solver.h"
#include "support.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHANNEL(...)                                                                               \
    test_channel(test_config(csw_arena_printf(test_arena, "channel.name=" __VA_ARGS__)))

static csw_reference *reference_of(const csw_channel *channel) {
    csw_reference *reference = CSW_NEW(test_arena, csw_reference, 1);
    csw_reference_compute(channel, reference);
    return reference;
}

static void check_bracket(const csw_reference *r, double capacity, double width) {
    ck_assert_double_le(r->lower_nats, capacity + 1e-15 * capacity);
    ck_assert_double_ge(r->upper_nats, capacity - 1e-15 * capacity);
    ck_assert_double_le(r->upper_nats - r->lower_nats, width);
}

static double binary_entropy(double p) {
    return -p * log(p) - (1 - p) * log1p(-p);
}

static double z_capacity(double miss) {
    return log1p((1 - miss) * pow(miss, miss / (1 - miss)));
}

static double log_uniform(csw_rng *rng, double low, double high) {
    return low * pow(high / low, csw_rng_uniform(rng));
}

static void check_points_are_allowed(const csw_channel *channel, const csw_reference *r) {
    const csw_constraint *constraint = channel->sampler.constraint;
    double total = 0, mean = 0, power = 0;
    for (int i = 0; i < r->points; i++) {
        ck_assert_double_le(r->position[i], constraint->peak);
        ck_assert_double_ge(r->position[i], csw_constraint_floor(constraint));
        ck_assert(r->probability[i] > 0 && (!i || r->position[i] > r->position[i - 1]));
        total += r->probability[i];
        mean += r->probability[i] * fabs(r->position[i]);
        power += r->probability[i] * r->position[i] * r->position[i];
    }
    ck_assert_double_eq_tol(total, r->points > 0, 1e-13);
    ck_assert_double_le(mean, constraint->budget[CSW_COST_MEAN] * (1 + 1e-13));
    ck_assert_double_le(power, constraint->budget[CSW_COST_POWER] * (1 + 1e-13));
}

/* The definition, term by term, for outputs 0 .. outputs - 1. */
static double summed_mi(const csw_channel *channel, const csw_reference *r, int outputs) {
    double mi = 0;
    for (int output = 0; output < outputs; output++) {
        const double y = output;
        double q = 0;
        for (int i = 0; i < r->points; i++) {
            const double log_w =
                channel->law.log_density(channel->sampler.self, &r->position[i], &y);
            q += r->probability[i] * exp(log_w);
            mi += log_w > -700 ? r->probability[i] * exp(log_w) * log_w : 0;
        }
        mi -= q > 0 ? q * log(q) : 0;
    }
    return mi;
}

/* Takes the next cell off a line of the table. */
static char *next_cell(char **line) {
    if (**line != '"')
        return strsep(line, ",");
    ++*line;
    char *cell = strsep(line, "\""), *kept = cell;
    ++*line;
    for (const char *c = cell; *c; c++)
        if (*c != ' ')
            *kept++ = *c;
    *kept = '\0';
    return cell;
}

START_TEST(brackets_match_an_independent_solver) {
    FILE *file = fopen("tests/data/capacities.csv", "r");
    ck_assert_ptr_nonnull(file);
    const char *keys[] = {"peak", "mean", "power", "dark", "thresholds"};
    char text[512];
    int rows = 0;
    for (ck_assert(fgets(text, sizeof text, file)); fgets(text, sizeof text, file); rows++) {
        char *line = text;
        const char *settings = next_cell(&line);
        for (int k = 0; k < CSW_LENGTH(keys); k++) {
            const char *cell = next_cell(&line);
            if (*cell)
                settings =
                    csw_arena_printf(test_arena, "%s channel.%s=%s", settings, keys[k], cell);
        }
        const double lower = strtod(next_cell(&line), NULL), upper = strtod(next_cell(&line), NULL);
        const csw_channel *channel = CHANNEL("%s", settings);
        const csw_reference *r = reference_of(channel);
        ck_assert_msg(r->upper_nats - r->lower_nats < 1e-6 && r->points, "%s", settings);
        ck_assert_msg(r->upper_nats >= lower - 1e-8, "%s", settings); /* it has 8 decimals */
        check_points_are_allowed(channel, r);
        if (r->lower_nats <= upper + 1e-8)
            continue;
        /* With no peak, the table's upper value is that of a truncated input. Ours may pass it only
           with an input whose MI is confirmed here. */
        ck_assert_msg(isinf(channel->sampler.constraint->peak) && channel->sampler.y_whole, "%s",
                      settings);
        const int outputs = channel->law.outputs ? channel->law.outputs : 2000;
        ck_assert_double_eq_tol(summed_mi(channel, r, outputs), r->lower_nats, 1e-9);
        ck_assert_double_lt(r->lower_nats, upper + 1e-5);
    }
    fclose(file);
    ck_assert_int_eq(rows, 41);
}

/* Smith's algorithm as run by J. Chau, from the tables of the repository jcchau/SLMCamera. */
START_TEST(large_peaks_match_published_values) {
    ck_assert_double_eq_tol(reference_of(CHANNEL("peak_awgn channel.peak=34"))->lower_nats,
                            2.85747204549, 1e-6);
    ck_assert_double_eq_tol(reference_of(CHANNEL("peak_awgn channel.peak=35"))->upper_nats,
                            2.88487798029, 1e-6);
}

/* The counts from 9.5 on are from the same tables. */
START_TEST(mass_points_appear_at_the_known_peaks) {
    const double peaks[] = {1e-9, 1e-3, 1.66, 1.67, 2.9, 2.95, 9.5, 10.4, 11.1, 11.5};
    const int points[] = {2, 2, 2, 3, 3, 4, 10, 11, 12, 13};
    const csw_reference *r = reference_of(CHANNEL("peak_awgn channel.peak=%g", peaks[_i]));
    ck_assert_int_eq(r->points, points[_i]);
    ck_assert_double_eq(r->position[0], -peaks[_i]);
    for (int i = 0; i < r->points; i++)
        ck_assert_double_eq_tol(r->position[i], -r->position[r->points - 1 - i], 1e-4);
}

START_TEST(closed_forms_lie_in_their_brackets) {
    check_bracket(reference_of(CHANNEL("poisson channel.peak=2")), z_capacity(exp(-2)), 1e-9);
    for (int db = -40; db <= 20; db += 10)
        check_bracket(reference_of(CHANNEL("quantized_awgn channel.thresholds=[0] snr_db=%d", db)),
                      M_LN2 - binary_entropy(gsl_cdf_ugaussian_Q(pow(10, db / 20.0))), 1e-8);
    /* A peak that is out of reach leaves the Gaussian channel. */
    for (int dim = 1; dim <= 2; dim++) {
        csw_reference r;
        ck_assert(csw_solver_run(
            CHANNEL("%speak_awgn channel.peak=1e9 channel.power=5", dim == 2 ? "complex_" : ""),
            &r));
        check_bracket(&r, dim * log(6) / 2, 1e-7);
    }
    check_bracket(reference_of(CHANNEL("awgn snr_db=20 channel.dim=8")), 4 * log(101), 0);
    check_bracket(reference_of(CHANNEL("gaussian_mac channel.power1=1 channel.power2=6")),
                  log(8) / 2, 0);
    /* Gains 2 and 1, turned: the water is at 1/4 + 1/2, then at 2. */
    const char *mimo = "mimo channel.matrix=[1.2,1.6;-0.8,0.6] channel.power";
    ck_assert_double_eq_tol(reference_of(CHANNEL("%s=0.5", mimo))->upper_nats, log(3) / 2, 1e-14);
    ck_assert_double_eq_tol(reference_of(CHANNEL("%s=2.75", mimo))->lower_nats, log(4), 1e-14);
}

static csw_channel matrix_channel(int labels, int outputs, const double *matrix) {
    csw_channel channel = {.sampler = {.x_dim = 1, .y_dim = 1, .y_whole = true, .users = 1},
                           .law = {.matrix = matrix, .outputs = outputs}};
    channel.sampler.constraint[0] = csw_constraint_none(1);
    channel.sampler.constraint[0].labels = labels;
    return channel;
}

START_TEST(matrices_match_their_closed_forms) {
    const double e = (const double[]){1e-9, 0.1, 0.5, 0.99}[_i];
    csw_channel symmetric = matrix_channel(2, 2, (const double[]){1 - e, e, e, 1 - e});
    const csw_channel erasure = matrix_channel(2, 3, (const double[]){1 - e, e, 0, 0, e, 1 - e});
    const csw_channel z = matrix_channel(2, 3, (const double[]){1, 0, 0, e, 0, 1 - e});
    check_bracket(reference_of(&symmetric), M_LN2 - binary_entropy(e), 1e-9);
    check_bracket(reference_of(&erasure), (1 - e) * M_LN2, 1e-9);
    check_bracket(reference_of(&z), z_capacity(e), 1e-9);
    const double labels[] = {1, 0};
    const csw_distribution even = {CSW_ATOMS, 1, 2, labels, labels, (const double[]){0.5, 0.5}, 0};
    ck_assert_double_eq_tol(csw_reference_input_mi(&erasure, &even), (1 - e) * M_LN2, 1e-14);
    symmetric.sampler.constraint->label_costs = (const double[]){2, 3};
    for (int step = 0; step < 8; step++) {
        symmetric.sampler.constraint->budget[CSW_COST_MEAN] = 2 + step / 8.0;
        const double p = fmin(step / 8.0, 0.5);
        check_bracket(reference_of(&symmetric),
                      binary_entropy(p * (1 - e) + (1 - p) * e) - binary_entropy(e), 1e-9);
    }
}

START_TEST(the_largest_matrix_is_solved) {
    enum { N = CSW_MAX_LABELS };
    double *matrix = CSW_NEW(test_arena, double, (size_t)N *N), entropy = 0;
    for (int j = 0; j < N; j++) {
        const double mass = 2.0 * (j + 1) / (N * (N + 1));
        entropy -= mass * log(mass);
        for (int i = 0; i < N; i++)
            matrix[i * N + (i + j) % N] = mass;
    }
    const csw_channel channel = matrix_channel(N, N, matrix);
    check_bracket(reference_of(&channel), log(N) - entropy, 1e-9);
}

/* Each takes a level, and some a second one. */
static const struct {
    const char *name, *level, *other;
    double most; /* of a level that is quick to solve for */
} families[] = {{"peak_awgn", "peak", NULL, 15},
                {"peak_awgn", "power", "peak", 15},
                {"optical", "mean", NULL, 2},
                {"optical", "mean", "peak", 20},
                {"poisson", "peak", "dark", 200},
                {"poisson", "mean", "dark", 10},
                {"poisson", "mean", "peak", 100},
                {"complex_peak_awgn", "peak", NULL, 10},
                {"complex_peak_awgn", "power", "peak", 15},
                {"rayleigh", "power", NULL, 1e3},
                {"quantized_awgn channel.thresholds=[-3,-0.5,1,20]", "power", NULL, 1e3}};

enum { FAMILIES = CSW_LENGTH(families) };

static const csw_channel *member(int family, double level, double other) {
    const char *key = families[family].other;
    return CHANNEL("%s channel.%s=%.17g %s", families[family].name, families[family].level, level,
                   key ? csw_arena_printf(test_arena, "channel.%s=%.17g", key, other) : "");
}

/* Random atoms within the constraints; in the plane, at random angles. */
static double random_input_mi(const csw_channel *channel, csw_rng *rng) {
    enum { COUNT = 6 };
    const csw_constraint *c = channel->sampler.constraint;
    double x[2 * COUNT], p[COUNT], total = 0, mean = 0, power = 0;
    for (int k = 0; k < COUNT; k++) {
        double *point = x + k * c->dim;
        for (int d = 0; d < c->dim; d++)
            point[d] = csw_constraint_scale(c) * csw_rng_normal(rng) / csw_rng_uniform(rng);
        csw_constraint_clamp(c, point);
        total += p[k] = pow(csw_rng_uniform(rng), 3);
        mean += p[k] * csw_constraint_cost(c, CSW_COST_MEAN, point);
        power += p[k] * csw_constraint_cost(c, CSW_COST_POWER, point);
    }
    const double shrink = fmin(1, fmin(c->budget[CSW_COST_MEAN] * total / mean,
                                       sqrt(c->budget[CSW_COST_POWER] * total / power)));
    for (int k = 0; k < COUNT; k++)
        p[k] /= total;
    for (int i = 0; i < COUNT * c->dim; i++)
        x[i] *= shrink;
    return csw_reference_input_mi(channel,
                                  &(csw_distribution){CSW_ATOMS, c->dim, COUNT, x, x, p, 0});
}

START_TEST(random_channels_keep_every_order) {
    csw_rng rng = csw_rng_stream(3, _i);
    const int family = _i % FAMILIES;
    const double level = log_uniform(&rng, 0.02, families[family].most);
    const double other = log_uniform(&rng, 0.1, families[family].most);
    const csw_channel *channel = member(family, level, other);
    const csw_reference *r = reference_of(channel);
    ck_assert(r->lower_nats <= r->upper_nats && r->upper_nats - r->lower_nats < 1e-6 && r->points);
    check_points_are_allowed(channel, r);

    /* The step is small, so that an upper bound that is slightly too low shows. */
    const double factor = 1 + log_uniform(&rng, 1e-8, 1);
    ck_assert_double_ge(reference_of(member(family, level * factor, other))->upper_nats,
                        r->lower_nats);
    if (families[family].other) {
        const bool harms = !strcmp(families[family].other, "dark");
        const csw_channel *better = member(family, level, harms ? other / factor : other * factor);
        ck_assert_double_ge(reference_of(better)->upper_nats, r->lower_nats);
    }
    for (int trial = 0; trial < 20; trial++)
        ck_assert_double_le(random_input_mi(channel, &rng), r->upper_nats);
    if (channel->sampler.x_dim == 1) {
        const csw_distribution best = {CSW_ATOMS,      1, r->points, r->position, r->position,
                                       r->probability, 0};
        ck_assert_double_eq_tol(csw_reference_input_mi(channel, &best), r->lower_nats, 1e-9);
    }
}

START_TEST(the_bounds_hold_against_the_solver) {
    const int family = _i % FAMILIES;
    const double level = families[family].most * (const double[]){1e-3, 0.1, 30}[_i / FAMILIES];
    const csw_channel *channel = member(family, level, 3 * level);
    const csw_bounds bounds = csw_bounds_find(&channel->law, channel->sampler.constraint);
    csw_reference r = {0};
    ck_assert(csw_solver_run(channel, &r));
    ck_assert_double_le(bounds.lower, r.upper_nats);
    ck_assert_double_ge(bounds.upper, r.lower_nats);
}

/* The step that the Poisson upper bound rests on. */
START_TEST(every_rate_saves_half_a_nat) {
    for (int step = -200; step <= 80; step++) {
        const double rate = exp(step / 10.0);
        double saving = exp(-rate) * (rate + 0.5);
        for (int y = 1; y < rate + 12 * sqrt(rate) + 20; y++)
            saving += gsl_ran_poisson_pdf(y, rate) * (y * log(y / rate) - y + rate);
        ck_assert_double_ge(saving, 0.5);
    }
}

START_TEST(extreme_levels_give_valid_brackets) {
    const double levels[] = {1e-12, 1e-8, 1e-4, 1e9, 1e12};
    const double most = strcmp(families[_i].name, "poisson") ? INFINITY : 1e7;
    for (int o = 0; o < (families[_i].other ? 2 : 1); o++) {
        double lower = 0;
        for (int l = 0; l < CSW_LENGTH(levels) && levels[l] < 1e3 * most; l++) {
            const double level = fmin(levels[l], most), other = o ? fmin(1e12, most) : 1e-12;
            if (o && level == most && strcmp(families[_i].level, "mean") != 0)
                continue; /* solved rather than bounded, which takes seconds */
            const csw_channel *channel = member(_i, level, other);
            const csw_reference *r = reference_of(channel);
            ck_assert(0 <= r->lower_nats && r->lower_nats <= r->upper_nats);
            ck_assert_double_ge(r->upper_nats, lower);
            ck_assert_double_le(r->upper_nats - r->lower_nats, 1e-11 + 2e-3 * r->lower_nats);
            check_points_are_allowed(channel, r);
            lower = r->lower_nats;
        }
    }
}

START_TEST(two_optical_users_lie_between_one_and_their_sum) {
    const char *peaks = _i % 2 ? "channel.peak1=%g channel.peak2=%g" : "";
    const double mean = (const double[]){0.2, 1e6}[_i / 2];
    const csw_reference *r = reference_of(
        CHANNEL("optical_mac channel.mean1=%g channel.mean2=%g %s", mean, mean,
                *peaks ? csw_arena_printf(test_arena, peaks, 4 * mean, 4 * mean) : ""));
    const double peak = *peaks ? 4 * mean : 1e11;
    const csw_reference *one =
        reference_of(CHANNEL("optical channel.mean=%g channel.peak=%g", mean, peak));
    const csw_reference *sum =
        reference_of(CHANNEL("optical channel.mean=%g channel.peak=%g", 2 * mean, 2 * peak));
    ck_assert_double_gt(r->lower_nats, one->upper_nats);
    ck_assert_double_lt(r->lower_nats, r->upper_nats);
    ck_assert_double_eq_tol(r->upper_nats, sum->upper_nats, 1e-7);
}

START_TEST(the_same_channel_gives_the_same_bits) {
    const csw_reference *first = reference_of(CHANNEL("optical channel.mean=1"));
    reference_of(CHANNEL("rayleigh snr_db=3"));
    const csw_reference *again = reference_of(CHANNEL("optical channel.mean=1"));
    ck_assert(first->lower_nats == again->lower_nats && first->upper_nats == again->upper_nats);
    ck_assert_mem_eq(first->position, again->position, sizeof first->position);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, brackets_match_an_independent_solver);
    tcase_add_test(tests, large_peaks_match_published_values);
    tcase_add_loop_test(tests, mass_points_appear_at_the_known_peaks, 0, 10);
    tcase_add_test(tests, closed_forms_lie_in_their_brackets);
    tcase_add_loop_test(tests, matrices_match_their_closed_forms, 0, 4);
    tcase_add_test(tests, the_largest_matrix_is_solved);
    tcase_add_loop_test(tests, random_channels_keep_every_order, 0, 4 * FAMILIES);
    tcase_add_loop_test(tests, the_bounds_hold_against_the_solver, 0, 3 * FAMILIES);
    tcase_add_test(tests, every_rate_saves_half_a_nat);
    tcase_add_loop_test(tests, extreme_levels_give_valid_brackets, 0, FAMILIES);
    tcase_add_loop_test(tests, two_optical_users_lie_between_one_and_their_sum, 0, 4);
    tcase_add_test(tests, the_same_channel_gives_the_same_bits);
}
