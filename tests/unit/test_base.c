#include "base/stats.h"
#include "base/text.h"
#include "support.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>

START_TEST(numbers_are_decimal_and_read_back) {
    double value;
    ck_assert(csw_number_parse("010", &value) && value == 10);
    ck_assert(csw_number_parse("1e-4", &value) && value == 1e-4);
    const char *refused[] = {"", "0x10", "inf", "nan", "1e999", "1,5", "3 dB"};
    for (int i = 0; i < CSW_LENGTH(refused); i++)
        ck_assert_msg(!csw_number_parse(refused[i], &value), "%s", refused[i]);
    csw_rng rng = csw_rng_stream(1, 0);
    for (int i = 0; i < 1000; i++) {
        const double drawn = exp(30 * csw_rng_normal(&rng));
        ck_assert(csw_number_parse(csw_number_format(drawn).text, &value) && value == drawn);
    }
}

START_TEST(normal_draws_follow_the_normal_law) {
    csw_rng rng = csw_rng_stream(2, 0), other = csw_rng_stream(2, 1);
    csw_stats tail = {0}, product = {0};
    for (int i = 0; i < 200000; i++) {
        const double z = csw_rng_normal(&rng);
        csw_stats_add(&tail, z > 2);
        csw_stats_add(&product, z * csw_rng_normal(&other));
    }
    ck_assert_double_eq_tol(tail.mean, gsl_cdf_ugaussian_Q(2), 4 * csw_stats_stderr(&tail));
    ck_assert_double_eq_tol(product.mean, 0, 4 * csw_stats_stderr(&product));
}

START_TEST(an_unknown_key_names_the_nearest) {
    csw_error error;
    csw_config *config = test_config("channel.name=poisson channel.mean=1 channel.drak=2");
    ck_assert_int_eq(csw_channel_resolve(config, &error), CSW_BAD_INPUT);
    ck_assert_ptr_nonnull(strstr(error.message, "the nearest is 'dark'"));
}

START_TEST(snr_sets_the_level) {
    csw_config *config = test_config("snr_db=20 channel.name=Peak_AWGN");
    ck_assert_double_eq(test_channel(config)->sampler.constraint[0].peak, 10);
    ck_assert_double_eq(csw_channel_snr_db(config), 20);
}

START_TEST(a_poisson_draw_takes_any_mean) {
    csw_rng rng = csw_rng_stream(1, 1);
    ck_assert_double_eq_tol(csw_rng_poisson(&rng, 1e12), 1e12, 5e6);
    ck_assert_double_nan(csw_rng_poisson(&rng, NAN));
    ck_assert_double_nan(csw_rng_poisson(&rng, INFINITY));
    ck_assert_double_nan(csw_rng_poisson(&rng, -1));
}
END_TEST

/* The distribution function at whole deviations from the mean, against GSL's. */
START_TEST(poisson_draws_follow_the_poisson_law) {
    enum { DRAWS = 1000000, CUTS = 7 };
    const double mean = 30.7 * pow(9, _i);
    csw_rng rng = csw_rng_stream(2, _i);
    double cut[CUTS], below[CUTS] = {0};
    for (int c = 0; c < CUTS; c++)
        cut[c] = floor(mean + (c - 3) * sqrt(mean));
    for (int i = 0; i < DRAWS; i++) {
        const double count = csw_rng_poisson(&rng, mean);
        for (int c = 0; c < CUTS; c++)
            below[c] += count <= cut[c];
    }
    for (int c = 0; c < CUTS; c++) {
        const double p = gsl_cdf_poisson_P((unsigned)cut[c], mean);
        ck_assert_double_eq_tol(below[c] / DRAWS, p, 4.5 * sqrt(p * (1 - p) / DRAWS));
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, poisson_draws_follow_the_poisson_law, 0, 4);
    tcase_add_test(tests, a_poisson_draw_takes_any_mean);
    tcase_add_test(tests, numbers_are_decimal_and_read_back);
    tcase_add_test(tests, normal_draws_follow_the_normal_law);
    tcase_add_test(tests, an_unknown_key_names_the_nearest);
    tcase_add_test(tests, snr_sets_the_level);
}
