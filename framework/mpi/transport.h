/* Messages between ranks. For the main thread only. */
#ifndef IOLENS_MPI_TRANSPORT_H
#define IOLENS_MPI_TRANSPORT_H

#include "plugin/dispatch.h"

enum { COORDINATOR_RANK = 0, NO_RANK = -1 };

void transport_send_message(int rank, const Message *message);
/* Returns the sender's rank, or NO_RANK if no message is pending. */
int transport_poll_message(Message *message);
/* Sleeps for 10 microseconds times (`idle_count` + 1), at most 2 ms. Blocking MPI calls would
 * busy-wait. */
void transport_back_off(size_t idle_count);

/* Sends `request` with its plugin path and options. An empty message stops a worker. */
void transport_send_request(int rank, const Request *request);

/* Executor.run_tasks for the coordinator. */
void coordinate_tasks(TaskSet *tasks,
                      void (*build_request)(void *context, size_t index, Request *request));
/* Handles requests until an empty message arrives. Logs an error and returns false on failure. */
bool run_worker_loop(void);

#endif
