/* Messages between ranks. MPI's own waits burn a core, so these sleep between looks. An MPI error
   aborts the run, which is MPI's default. */
#ifndef CSW_MESSAGE_H
#define CSW_MESSAGE_H

#include <stdbool.h>
#include <stddef.h>

typedef enum { CSW_TAG_TASK, CSW_TAG_STOP, CSW_TAG_DISMISS, CSW_TAG_REPORT } csw_tag;

typedef struct {
    int source, size;
    csw_tag tag;
} csw_envelope;

/* Holds the last message to each rank below `ranks`. MPI_Send would spin until the sleeping
 * receiver woke. */
typedef struct csw_outbox csw_outbox;

csw_outbox *csw_outbox_create(int ranks);
/* Waits until everything has been delivered. */
void csw_outbox_free(csw_outbox *outbox);
/* Copies the bytes, and waits only for the previous message to that rank. */
void csw_message_send(csw_outbox *outbox, int rank, csw_tag tag, const void *bytes, size_t size);

/* Whether a message is waiting. */
bool csw_message_peek(csw_envelope *envelope);
void csw_message_receive(const csw_envelope *envelope, void *bytes);
/* From rank 0 to all. */
void csw_message_broadcast(void *bytes, size_t size);

/* How long to sleep when nothing has happened since then: a small share of the wait so far. */
double csw_message_nap(double since, double longest);

#endif
