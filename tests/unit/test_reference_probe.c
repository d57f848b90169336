/* Channels that give nothing but a sampler and a log density, as a plugin does. */
#include "reference/reference.h"
#include "support.h"

#include <gsl/gsl_randist.h>
#include <math.h>

/* Y = offset + gain (X + Z), with Z from one of GSL's laws at parameter 1. */
typedef struct {
    double (*draw)(const gsl_rng *rng, double parameter);
    double (*density)(double z, double parameter);
    double gain, offset;
} additive;

static void sample(void *self, csw_rng *rng, int n, const double *x, double *y) {
    const additive *a = self;
    const gsl_rng view = csw_rng_gsl(rng);
    for (int i = 0; i < n; i++)
        y[i] = a->offset + a->gain * (x[i] + a->draw(&view, 1));
}

static double log_density(const void *self, const double *x, const double *y) {
    const additive *a = self;
    return log(a->density((*y - a->offset) / a->gain - *x, 1) / a->gain);
}

static csw_channel with_noise(const char *like, additive *noise) {
    csw_channel channel = *test_channel(test_config(like));
    channel.sampler.self = noise;
    channel.sampler.sample = sample;
    channel.law = (csw_law){.log_density = log_density};
    return channel;
}

static double draw_flat(const gsl_rng *rng, double half) {
    return gsl_ran_flat(rng, -half, half);
}

static double flat_density(double z, double half) {
    return gsl_ran_flat_pdf(z, -half, half);
}

static void check_bracket(const csw_channel *channel, double lower, double upper, double width) {
    csw_reference r;
    csw_reference_compute(channel, &r);
    ck_assert_double_le(r.lower_nats, upper);
    ck_assert_double_ge(r.upper_nats, lower);
    ck_assert_double_le(r.upper_nats - r.lower_nats, width);
}

static const char *const known[] = {
    "channel.name=peak_awgn channel.peak=3",
    "channel.name=peak_awgn channel.peak=30",
    "channel.name=optical channel.mean=0.1",
    "channel.name=optical channel.mean=2 channel.peak=10",
    "channel.name=awgn channel.power=4",
    "channel.name=poisson channel.peak=30",
    "channel.name=poisson channel.mean=3 channel.dark=3",
    "channel.name=poisson channel.mean=0.01",
};

START_TEST(a_known_law_is_found_again) {
    const csw_channel *channel = test_channel(test_config(known[_i]));
    csw_channel hidden = *channel;
    hidden.law = (csw_law){.log_density = channel->law.log_density};
    csw_reference truth;
    csw_reference_compute(channel, &truth);
    check_bracket(&hidden, truth.lower_nats, truth.upper_nats, 2e-6);

    const csw_distribution input = {CSW_PIECES,
                                    1,
                                    2,
                                    (const double[]){0, 20},
                                    (const double[]){9, 20},
                                    (const double[]){0.7, 0.3},
                                    0};
    ck_assert_double_eq_tol(csw_reference_input_mi(&hidden, &input),
                            csw_reference_input_mi(channel, &input), 1e-6);
    const csw_marginal *found = csw_marginal_create(test_arena, &hidden, &input);
    const csw_marginal *exact = csw_marginal_create(test_arena, channel, &input);
    for (int y = 0; y < 11; y++)
        ck_assert_double_eq_tol(csw_marginal_log_density(found, &(double){y}),
                                csw_marginal_log_density(exact, &(double){y}), 1e-4);
}

START_TEST(the_units_of_the_output_do_not_matter) {
    additive noise = {gsl_ran_gaussian, gsl_ran_gaussian_pdf, _i ? 1e3 : 1e-3, 1000};
    const csw_channel channel = with_noise(known[0], &noise);
    check_bracket(&channel, 0.88136104, 0.88136105, 1e-6);
}

/* Three inputs 2 apart never overlap, and fill the output's range evenly. */
START_TEST(uniform_noise_gives_a_wider_valid_bracket) {
    additive noise = {draw_flat, flat_density, 1, 0};
    const csw_channel channel = with_noise("channel.name=peak_awgn channel.peak=2", &noise);
    check_bracket(&channel, log(3), log(3), 0.005);
}

START_TEST(exponential_noise_matches_its_closed_form) {
    additive noise = {gsl_ran_exponential, gsl_ran_exponential_pdf, 1, 0};
    const csw_channel channel = with_noise("channel.name=optical channel.mean=1", &noise);
    check_bracket(&channel, M_LN2, M_LN2, 0.06);
}

/* So small a peak is best used at its two ends, whose MI is a plain integral. */
START_TEST(heavy_tails_and_kinks_are_integrated) {
    additive noise = _i ? (additive){gsl_ran_cauchy, gsl_ran_cauchy_pdf, 1, 0}
                        : (additive){gsl_ran_laplace, gsl_ran_laplace_pdf, 1, 0};
    const csw_channel channel = with_noise("channel.name=peak_awgn channel.peak=0.5", &noise);
    double mi = 0;
    for (int step = -150000; step <= 150000; step++) {
        const double t = step * 1e-4, y = sinh(t), own = noise.density(y - 0.5, 1);
        if (own > 1e-300)
            mi += 1e-4 * cosh(t) * own * log(2 * own / (own + noise.density(y + 0.5, 1)));
    }
    check_bracket(&channel, mi, mi, _i ? 1e-6 : 1e-5);
}

/* Y = clamp(|X| - start, 0, 4) + Z: nothing happens near 0, and nothing more far from it. */
static double limited(const void *self, double x) {
    return fmin(fmax(fabs(x) - *(const double *)self, 0), 4);
}

static void sample_limited(void *self, csw_rng *rng, int n, const double *x, double *y) {
    for (int i = 0; i < n; i++)
        y[i] = limited(self, x[i]) + csw_rng_normal(rng);
}

static double limited_density(const void *self, const double *x, const double *y) {
    return log(gsl_ran_ugaussian_pdf(*y - limited(self, *x)));
}

START_TEST(the_range_grows_past_a_dead_zone_and_a_ceiling) {
    csw_channel channel = *test_channel(test_config("channel.name=awgn channel.power=100"));
    double start = 0;
    channel.sampler.self = &start;
    channel.sampler.sample = sample_limited;
    channel.law = (csw_law){.log_density = limited_density};
    check_bracket(&channel, 0.65286881, 0.65286882, 1e-6); /* that of a peak of 2 */

    start = 300;
    const double x[] = {0, 304}, p[] = {1 - 100 / (x[1] * x[1]), 100 / (x[1] * x[1])};
    const double on_off =
        csw_reference_input_mi(&channel, &(csw_distribution){CSW_ATOMS, 1, 2, x, x, p, 0});
    ck_assert_double_gt(on_off, 4e-3);
    check_bracket(&channel, on_off, 1.05 * on_off, 1e-6);
}

START_TEST(a_sampler_alone_has_no_reference) {
    csw_channel channel = *test_channel(test_config(known[0]));
    channel.law = (csw_law){0};
    csw_reference r;
    csw_reference_compute(&channel, &r);
    ck_assert(isnan(r.lower_nats) && isnan(r.upper_nats) && !r.points);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_known_law_is_found_again, 0, CSW_LENGTH(known));
    tcase_add_loop_test(tests, the_units_of_the_output_do_not_matter, 0, 2);
    tcase_add_test(tests, uniform_noise_gives_a_wider_valid_bracket);
    tcase_add_test(tests, exponential_noise_matches_its_closed_form);
    tcase_add_loop_test(tests, heavy_tails_and_kinks_are_integrated, 0, 2);
    tcase_add_test(tests, the_range_grows_past_a_dead_zone_and_a_ceiling);
    tcase_add_test(tests, a_sampler_alone_has_no_reference);
}
