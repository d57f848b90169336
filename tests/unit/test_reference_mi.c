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

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_fine_gaussian_histogram_reaches_the_closed_form, 0, 9);
    tcase_add_test(tests, binary_inputs_match_known_values);
    tcase_add_loop_test(tests, a_rotated_square_carries_twice_its_side, 0, 7);
    tcase_add_loop_test(tests, cutting_a_piece_changes_nothing, 0, 9);
    tcase_add_loop_test(tests, two_users_can_tile_one_interval, 0, 7);
    tcase_add_test(tests, what_cannot_be_integrated_is_nan);
}
