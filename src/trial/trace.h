/* The estimate against the training step, in bounded space. */
#ifndef CSW_TRACE_H
#define CSW_TRACE_H

#include "trial/result.h"

enum { CSW_TRACE_BUCKETS = 8 * CSW_TRACE_LENGTH };

/* Starts as all zeros, and holds no pointer. */
typedef struct {
    int halvings, used;
    struct {
        double count, step, estimate;
    } bucket[CSW_TRACE_BUCKETS];
} csw_trace;

/* Steps count from 0. Those that come again, as in each fold, are averaged. */
void csw_trace_add(csw_trace *trace, int64_t step, double estimate_nats);
void csw_trace_report(const csw_trace *trace, csw_result *result);

#endif
