#include "support.h"

#include <stdlib.h>
#include <string.h>

csw_arena *test_arena;

typedef struct open_channel {
    csw_channel *channel;
    struct open_channel *next;
} open_channel;

static open_channel *open_channels;

csw_config *test_config(const char *settings) {
    csw_config *config = csw_config_create(test_arena);
    char *rest;
    for (char *key = strtok_r(csw_arena_printf(test_arena, "%s", settings), " ", &rest); key;
         key = strtok_r(NULL, " ", &rest)) {
        char *value = strchr(key, '=');
        ck_assert_ptr_nonnull(value);
        *value++ = '\0';
        int rows = 1;
        for (char *end = strchr(value, ';'); end; end = strchr(end, ';'), rows++)
            *end = ',';
        csw_setting *setting = csw_config_set_text(config, key, value, 1);
        setting->columns = rows > 1 ? setting->count / rows : 0;
    }
    return config;
}

const csw_channel *test_channel(csw_config *config) {
    open_channel *entry = CSW_NEW(test_arena, open_channel, 1);
    csw_error error = {0};
    const bool made = csw_channel_resolve(config, &error) == CSW_OK &&
                      csw_channel_create(config, &entry->channel, &error) == CSW_OK;
    ck_assert_msg(made, "%s", error.message);
    entry->next = open_channels;
    open_channels = entry;
    return entry->channel;
}

static void set_up(void) {
    test_arena = csw_arena_create();
}

static void tear_down(void) {
    for (; open_channels; open_channels = open_channels->next)
        csw_channel_free(open_channels->channel);
    csw_arena_free(test_arena);
}

int main(int argc, char **argv) {
    (void)argc;
    TCase *tests = tcase_create("unit");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_set_timeout(tests, 300);
    add_tests(tests);
    Suite *suite = suite_create(argv[0]);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
