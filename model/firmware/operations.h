/* The operations. Each gets a checked call, whose count is above 0 unless it is a barrier. */
#ifndef MODEL_FIRMWARE_OPERATIONS_H
#define MODEL_FIRMWARE_OPERATIONS_H

#include "model/firmware/call.h"

void run_config(struct call *call);
void run_send(struct call *call);
void run_recv(struct call *call);
void run_bcast(struct call *call);
void run_scatter(struct call *call);
void run_gather(struct call *call);
void run_reduce(struct call *call);
void run_allgather(struct call *call);
void run_allreduce(struct call *call);
void run_reduce_scatter(struct call *call);
void run_barrier(struct call *call);
void run_alltoall(struct call *call);

/* In place of any of the collectives, for a call that the card's MSCCL algorithm serves. */
void run_algorithm(struct call *call);

/* The forms that other collectives are built from. They use the call's root. */

/* Unless `in_chunks` of an rx buffer's size, each move is as long as is safe. */
void bcast_eager(struct call *call, struct endpoint buffer, bool in_chunks);
void reduce_eager(struct call *call);

void bcast_by_rendezvous(struct call *call, struct endpoint buffer);

/* The root's `source` has elements `first` to `end` - 1 of what is scattered. */
void scatter_by_rendezvous(struct call *call, struct endpoint source, uint64_t first, uint64_t end);
void scatter_eagerly(struct call *call, struct endpoint source, uint64_t first, uint64_t end);

/* `total` is the count of the whole reduction, of which this may be a part. It picks the tree. */
void reduce_by_rendezvous(struct call *call, struct endpoint source, struct endpoint result,
                          uint32_t count, uint64_t total);

#endif
