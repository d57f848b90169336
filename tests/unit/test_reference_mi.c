/* The exact MI of an input, and its output law. */
#include "base/stats.h"
#include "reference/reference.h"
#include "support.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

static const csw_channel *channel_of(const char *settings) {
    return test_channel(test_config(settings));
}

static double mi_of(const char *settings, csw_distribution input) {
    return csw_reference_input_mi(channel_of(settings), &input);
}

static csw_distribution gaussian(int dim, double variance) {
    return (csw_distribution){CSW_GAUSSIAN, dim, .variance = variance};
}

/* Equal pieces that tile [low, high], or atoms at their centres. */
static csw_distribution even(csw_distribution_kind kind, int count, double low, double high) {
    double *edge = CSW_NEW(test_arena, double, count + 1);
    double *probability = CSW_NEW(test_arena, double, count);
    for (int k = 0; k <= count; k++)
        edge[k] = low + (high - low) * (k + (kind == CSW_ATOMS ? 0.5 : 0)) / count;
    for (int k = 0; k < count; k++)
        probability[k] = 1.0 / count;
    return (csw_distribution){kind, 1, count, edge, edge + (kind == CSW_PIECES), probability, 0};
}

static csw_distribution gaussian_histogram(int count, double sd) {
    csw_distribution input = even(CSW_PIECES, count, -7 * sd, 7 * sd);
    double *probability = CSW_NEW(test_arena, double, count);
    for (int k = 0; k < count; k++)
        probability[k] =
            gsl_cdf_gaussian_P(input.high[k], sd) - gsl_cdf_gaussian_P(input.low[k], sd);
    input.probability = probability;
    return input;
}

static csw_distribution square(csw_distribution side, double angle) {
    const int count = side.count * side.count;
    double *point = CSW_NEW(test_arena, double, 2 * count);
    double *probability = CSW_NEW(test_arena, double, count);
    for (int k = 0; k < count; k++) {
        const double a = side.low[k / side.count], b = side.low[k % side.count];
        point[2 * k] = a * cos(angle) - b * sin(angle);
        point[2 * k + 1] = a * sin(angle) + b * cos(angle);
        probability[k] = 1.0 / count;
    }
    return (csw_distribution){CSW_ATOMS, 2, count, point, point, probability, 0};
}

static const char awgn[] = "channel.name=awgn snr_db=0";
static const char mac[] = "channel.name=gaussian_mac snr_db=0";

START_TEST(a_fine_gaussian_histogram_reaches_the_closed_form) {
    const double sd = pow(10, _i - 2);
    const csw_distribution both[] = {gaussian_histogram(8000, sd), gaussian_histogram(7000, sd)};
    ck_assert_double_eq_tol(mi_of(awgn, both[0]), log1p(sd * sd) / 2, 1e-6);
    ck_assert_double_eq_tol(csw_reference_input_mi(channel_of(mac), both), log1p(2 * sd * sd) / 2,
                            1e-6);
}

START_TEST(binary_inputs_match_known_values) {
    ck_assert_double_eq_tol(mi_of(awgn, even(CSW_ATOMS, 2, -2, 2)), 0.33683082, 2e-8);
    /* On and off with no dark current is a Z channel. */
    const double miss = exp(-3), on = (1 - miss) / 2;
    const double z = -on * log(on) - (1 - on) * log(1 - on) +
                     (miss * log(miss) + (1 - miss) * log(1 - miss)) / 2;
    ck_assert_double_eq_tol(
        mi_of("channel.name=poisson channel.peak=3", even(CSW_ATOMS, 2, -1.5, 4.5)), z, 1e-10);
    const double flip = gsl_cdf_ugaussian_Q(1);
    ck_assert_double_eq_tol(mi_of("channel.name=quantized_awgn snr_db=0 channel.thresholds=[0]",
                                  even(CSW_ATOMS, 2, -2, 2)),
                            M_LN2 + flip * log(flip) + (1 - flip) * log(1 - flip), 1e-10);
}

START_TEST(a_rotated_square_carries_twice_its_side) {
    const double half = pow(10, _i - 1);
    const csw_distribution side = even(CSW_ATOMS, 16, -half, half);
    ck_assert_double_eq_tol(mi_of("channel.name=awgn snr_db=0 channel.dim=2", square(side, 0.4)),
                            2 * mi_of(awgn, side), 1e-7);
}

START_TEST(cutting_a_piece_changes_nothing) {
    const char *channels[] = {awgn, "channel.name=poisson snr_db=0",
                              "channel.name=poisson snr_db=0 channel.dark=3",
                              "channel.name=quantized_awgn snr_db=0 channel.thresholds=[0,1,40]"};
    const double high = pow(10, _i - 2);
    for (int c = 0; c < CSW_LENGTH(channels); c++)
        ck_assert_double_eq_tol(mi_of(channels[c], even(CSW_PIECES, 1, 0, high)),
                                mi_of(channels[c], even(CSW_PIECES, 301, 0, high)), 1e-7);
}

START_TEST(two_users_can_tile_one_interval) {
    const double width = pow(10, _i - 2);
    for (int atoms = 4; atoms <= 64; atoms *= 16) {
        const csw_distribution both[] = {even(CSW_PIECES, 100, 0, width),
                                         even(CSW_ATOMS, atoms, 0, atoms * width)};
        ck_assert_double_eq_tol(csw_reference_input_mi(channel_of(mac), both),
                                mi_of(awgn, even(CSW_PIECES, 1, 0, atoms * width)), 1e-6);
    }
}

START_TEST(what_cannot_be_integrated_is_nan) {
    ck_assert_double_nan(mi_of(awgn, (csw_distribution){.kind = CSW_OPAQUE, .dim = 1}));
    ck_assert_double_nan(mi_of(awgn, even(CSW_PIECES, 3, 0, NAN)));
    ck_assert_double_nan(mi_of("channel.name=poisson snr_db=0", gaussian(1, 1)));
}

static void draw_input(const csw_distribution *input, csw_rng *rng, double *x) {
    const int k = input->kind == CSW_GAUSSIAN ? 0 : csw_rng_below(rng, input->count);
    for (int d = 0, i = k * input->dim; d < input->dim; d++, i++)
        x[d] = input->kind == CSW_GAUSSIAN
                   ? sqrt(input->variance) * csw_rng_normal(rng)
                   : input->low[i] + (input->high[i] - input->low[i]) * csw_rng_uniform(rng);
}

/* The sampler, the law, the output law and the quadrature are written apart, and meet here. */
START_TEST(the_mean_log_ratio_is_the_mutual_information) {
    const char *poisson = "channel.name=poisson snr_db=0 channel.dark=0.5";
    const char *mimo = "channel.name=mimo snr_db=0 channel.matrix=[1,2;0.3,-1;2,2]";
    const char *rayleigh = "channel.name=rayleigh snr_db=0";
    const char *cells = "channel.name=quantized_awgn snr_db=0 channel.thresholds=[-2,0,1]";
    const csw_distribution qam = square(even(CSW_ATOMS, 4, -4, 4), 0.3);
    const struct {
        const char *channel;
        csw_distribution input;
    } cases[] = {{awgn, gaussian(1, 1e8)},
                 {awgn, even(CSW_ATOMS, 64, -3, 3)},
                 {awgn, even(CSW_ATOMS, 1024, -1e4, 1e4)},
                 {awgn, even(CSW_PIECES, 1, -3, 3)},
                 {awgn, even(CSW_PIECES, 1000, 0, 1e8)},
                 {"channel.name=complex_peak_awgn snr_db=0", qam},
                 {"channel.name=complex_peak_awgn snr_db=0", square(even(CSW_ATOMS, 8, -4, 5), 0)},
                 {"channel.name=mimo snr_db=0 channel.matrix=[-2]", even(CSW_PIECES, 5, -3, 9)},
                 {mimo, gaussian(2, 3)},
                 {mimo, qam},
                 {"channel.name=mimo snr_db=0 channel.matrix=[1,-2]", qam},
                 {rayleigh, qam},
                 {rayleigh, gaussian(2, 100)},
                 {poisson, even(CSW_ATOMS, 3, -2, 10)},
                 {poisson, even(CSW_ATOMS, 50, 0, 1e6)},
                 {poisson, even(CSW_PIECES, 7, 0, 2e5)},
                 {cells, gaussian(1, 4)},
                 {cells, even(CSW_PIECES, 3, -1, 5)}};
    for (int c = 0; c < CSW_LENGTH(cases); c++) {
        const csw_channel *channel = channel_of(cases[c].channel);
        const csw_marginal *marginal = csw_marginal_create(test_arena, channel, &cases[c].input);
        ck_assert_ptr_nonnull(marginal);
        csw_rng rng = csw_rng_stream(5, c);
        csw_stats ratio = {0};
        for (int i = 0; i < 50000; i++) {
            double x[2], y[3];
            draw_input(&cases[c].input, &rng, x);
            channel->sampler.sample(channel->sampler.self, &rng, 1, x, y);
            csw_stats_add(&ratio, channel->law.log_density(channel->sampler.self, x, y) -
                                      csw_marginal_log_density(marginal, y));
        }
        ck_assert_double_eq_tol(ratio.mean, csw_reference_input_mi(channel, &cases[c].input),
                                4 * csw_stats_stderr(&ratio) + 1e-9);
    }
}

/* `critic: exact` also meets outputs far from any that the input gives. */
START_TEST(the_output_law_is_the_plain_sum_everywhere) {
    const csw_channel *channel = channel_of(_i % 2 ? awgn : "channel.name=poisson snr_db=0");
    const double high = pow(30, _i >> 1);
    const csw_distribution input = even(CSW_ATOMS, 9, 0, high);
    const csw_marginal *marginal = csw_marginal_create(test_arena, channel, &input);
    for (int step = 0; step < 3000; step++) {
        const double at = (high + 20) * step / 2000, y = _i % 2 ? at - 10 : floor(at);
        double terms[9], top = -INFINITY, sum = 0;
        for (int k = 0; k < 9; k++) {
            terms[k] = channel->law.log_density(channel->sampler.self, &input.low[k], &y);
            top = fmax(top, terms[k]);
        }
        for (int k = 0; k < 9; k++)
            sum += exp(terms[k] - top) / 9;
        ck_assert_double_eq_tol(csw_marginal_log_density(marginal, &y), top + log(sum),
                                3e-8 - 1e-12 * top);
    }
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_fine_gaussian_histogram_reaches_the_closed_form, 0, 9);
    tcase_add_test(tests, binary_inputs_match_known_values);
    tcase_add_loop_test(tests, a_rotated_square_carries_twice_its_side, 0, 7);
    tcase_add_loop_test(tests, cutting_a_piece_changes_nothing, 0, 9);
    tcase_add_loop_test(tests, two_users_can_tile_one_interval, 0, 7);
    tcase_add_test(tests, what_cannot_be_integrated_is_nan);
    tcase_add_test(tests, the_mean_log_ratio_is_the_mutual_information);
    tcase_add_loop_test(tests, the_output_law_is_the_plain_sum_everywhere, 0, 10);
}
