/* Shared by the unit tests. Each test_*.c is one program that defines add_tests. */
#ifndef CSW_TEST_SUPPORT_H
#define CSW_TEST_SUPPORT_H

#include "channel/channel.h"

#include <check.h>

void add_tests(TCase *tests);

/* Lives for one test. */
extern csw_arena *test_arena;

/* From settings such as "channel.name=awgn snr_db=8 estimator.hidden=[8,8]". A matrix is written
   "[1,2;3,4]". */
csw_config *test_config(const char *settings);
/* Resolves and creates the channel, which must succeed. It lives for one test. */
const csw_channel *test_channel(csw_config *config);

#endif
