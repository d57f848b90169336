#include "trial/trace.h"

#include "base/stats.h"

#include <string.h>

static void halve(csw_trace *trace) {
    for (int b = 0; b < CSW_TRACE_BUCKETS; b += 2) {
        trace->bucket[b / 2].count = trace->bucket[b].count + trace->bucket[b + 1].count;
        trace->bucket[b / 2].step = trace->bucket[b].step + trace->bucket[b + 1].step;
        trace->bucket[b / 2].estimate = trace->bucket[b].estimate + trace->bucket[b + 1].estimate;
    }
    memset(trace->bucket + CSW_TRACE_BUCKETS / 2, 0, sizeof trace->bucket / 2);
    trace->halvings++;
    trace->used = CSW_TRACE_BUCKETS / 2;
}

void csw_trace_add(csw_trace *trace, int64_t step, double estimate_nats) {
    if (step >> trace->halvings == CSW_TRACE_BUCKETS)
        halve(trace);
    const int b = (int)(step >> trace->halvings);
    trace->bucket[b].count++;
    trace->bucket[b].step += (double)step + 1;
    trace->bucket[b].estimate += estimate_nats;
    trace->used = csw_max(trace->used, b + 1);
}

void csw_trace_report(const csw_trace *trace, csw_result *result) {
    const int points = csw_min(trace->used, CSW_TRACE_LENGTH);
    for (int point = 0; point < points; point++) {
        double count = 0, step = 0, estimate = 0;
        for (int b = point * trace->used / points; b < (point + 1) * trace->used / points; b++) {
            count += trace->bucket[b].count;
            step += trace->bucket[b].step;
            estimate += trace->bucket[b].estimate;
        }
        result->trace_step[point] = step / count;
        result->trace_estimate_nats[point] = estimate / count;
    }
}
