/* The order of work: references first, then jobs from the longest down. A job waits for its
   channel's reference, so that its row is complete when it is written. */
#ifndef CSW_QUEUE_H
#define CSW_QUEUE_H

#include "run/agenda.h"
#include "run/task.h"

typedef struct csw_queue csw_queue;

/* Of an applied agenda, whose results it keeps up to date. */
csw_queue *csw_queue_create(csw_agenda *agenda);
void csw_queue_free(csw_queue *queue);

/* False if no task can start now. */
bool csw_queue_take(csw_queue *queue, csw_task *task);
void csw_queue_finish(csw_queue *queue, const csw_report *report);

/* Tasks that have not finished, whether they have started or not. */
int csw_queue_left(const csw_queue *queue, csw_row_kind kind);

#endif
