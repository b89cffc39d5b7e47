/* The table of errata. Numbers in its words are those that ACCL's driver tunes the firmware to. */
#include "model/errata/errata.h"
#include "model/errata/predicates.h"

static const char use_one_memory[] =
    "keep all buffers of the call in one kind of memory, on every rank";
static const char stay_flat[] =
    "use at most 4 ranks, or cut the call into parts of at most 32 KiB and a quarter of a spare "
    "buffer";

/* clang-format off */
const struct erratum_entry errata[ERRATUM_COUNT] = {
    [EAGER_SEND_TO_SELF] = {
        .name = "eager-send-to-self",
        .is_in = {[REVISION_MAIN] = true, [REVISION_A0BA7EA] = true},
        .applies = meets_eager_send_to_self,
        .condition = "an eager send from a rank to itself",
        .outcome = "hang",
        .cause = "the message turns into a local write to address 0, so the recv gets nothing",
        .way_round = "use copy",
    },
    [PARKED_CALL_STARVES_NEW_CALLS] = {
        .name = "parked-call-starves-new-calls",
        .is_in = {[REVISION_MAIN] = true, [REVISION_A0BA7EA] = true},
        .applies = meets_parked_call_starves_new_calls,
        .condition = "a rendezvous send from a rank to itself",
        .outcome = "hang, with bad timing",
        .cause = "the firmware looks first at the queue that it served last, so a parked send "
                 "shuts out its recv",
        .way_round = "use copy",
    },
    [ALLGATHER_SENDS_TO_SELF] = {
        .name = "allgather-sends-to-self",
        .is_in = {[REVISION_MAIN] = true, [REVISION_A0BA7EA] = true},
        .applies = meets_allgather_sends_to_self,
        .condition = "an allgather on one rank",
        .outcome = "a message left over",
        .cause = "the rank sends its block round a ring of one, and never receives it",
        .way_round = "use copy",
    },
    [ALLTOALL_COMPRESSED] = {
        .name = "alltoall-compressed",
        .is_in = {[REVISION_MAIN] = true, [REVISION_A0BA7EA] = true},
        .applies = meets_alltoall_compressed,
        .condition = "an alltoall on two or more ranks with compression or a stream",
        .outcome = "error code",
        .cause = "the firmware has no eager alltoall, and answers \"not implemented\" (bit 14)",
        .way_round = "use neither compression nor streams",
    },
    [EAGER_BCAST_REPEATS_SEGMENT] = {
        .name = "eager-bcast-repeats-segment",
        .is_in = {[REVISION_MAIN] = true, [REVISION_A0BA7EA] = true},
        .applies = meets_eager_bcast_repeats_segment,
        .condition = "an eager bcast from the last rank, of more elements than fit one rx buffer",
        .outcome = "wrong result",
        .cause = "the source address advances by the root's empty move to itself, so the first "
                 "piece is sent again",
        .way_round = "choose another root",
    },
    [ALLREDUCE_EMPTY_SEGMENT] = {
        .name = "allreduce-empty-segment",
        .is_in = {[REVISION_MAIN] = true, [REVISION_A0BA7EA] = true},
        .applies = meets_allreduce_empty_segment,
        .condition = "an eager allreduce on more ranks than an rx buffer holds elements",
        .outcome = "hang",
        .cause = "the size of a piece is rounded down to a multiple of the ranks, which gives "
                 "zero",
        .way_round = "use larger rx buffers",
    },
    [ALLREDUCE_EMPTY_TAIL] = {
        .name = "allreduce-empty-tail",
        .is_in = {[REVISION_MAIN] = true, [REVISION_A0BA7EA] = true},
        .applies = meets_allreduce_empty_tail,
        .condition = "an eager allreduce whose last piece, cut into equal chunks that are rounded "
                     "up, leaves nothing for the last rank",
        .outcome = "hang",
        .cause = "the last rank's chunk gets a count of zero or less",
        .way_round = "pad the count to a multiple of the ranks",
    },
    [EAGER_OVERRUNS_RX_BUFFER] = {
        .name = "eager-overruns-rx-buffer",
        .is_in = {[REVISION_MAIN] = true, [REVISION_A0BA7EA] = true},
        .can_be_enacted = true,
        .applies = meets_eager_overruns_rx_buffer,
        .condition = "an eager call that sends more than an rx buffer holds in one move, with a "
                     "largest segment that is larger too",
        .outcome = "write outside a buffer",
        .cause = "nothing cuts a message down to the size of the rx buffer that takes it",
        .way_round = "make the largest segment no larger than an rx buffer",
    },
    [RECEIVE_NEEDS_TOO_MANY_BUFFERS] = {
        .name = "receive-needs-too-many-buffers",
        .is_in = {[REVISION_MAIN] = true, [REVISION_A0BA7EA] = true},
        .applies = meets_receive_needs_too_many_buffers,
        .condition = "an eager call in which one receive takes more messages than there are rx "
                     "buffers, or more than 64",
        .outcome = "hang",
        .cause = "a move gives back its rx buffers only when it ends, so it runs out of them",
        .way_round = "use larger rx buffers and a larger segment",
    },
    [RAGGED_SEGMENT] = {
        .name = "ragged-segment",
        .is_in = {[REVISION_MAIN] = true, [REVISION_A0BA7EA] = true},
        .applies = meets_ragged_segment,
        .condition = "an eager call whose data is cut at a size that is no multiple of 64 bytes: "
                     "at the largest segment, or in a reduce at the rx buffer size",
        .outcome = "wrong result or hang",
        .cause = "the data plane cuts and joins messages only in whole beats of 64 bytes",
        .way_round = "make the largest segment and the rx buffer size multiples of 128 bytes",
    },
    [MOVES_OUTRUN_STATUSES] = {
        .name = "moves-outrun-statuses",
        .is_in = {[REVISION_MAIN] = true, [REVISION_A0BA7EA] = true},
        .applies = meets_moves_outrun_statuses,
        .condition = "an eager scatter on more than 65 ranks, or an eager gather on more than 64, "
                     "or on at least 50 plus the blocks that fit the rx buffers; a card may hold "
                     "the moves of a few more",
        .outcome = "hang",
        .cause = "the root issues a move for each rank before it reads any status, and the queues "
                 "of both fill up",
        .way_round = "use at most 50 ranks, or lower the eager limit so that the call goes by "
                     "rendezvous",
    },
    [TREE_BCAST_SWAPS_HOST_FLAGS] = {
        .name = "tree-bcast-swaps-host-flags",
        .is_in = {[REVISION_MAIN] = true, [REVISION_A0BA7EA] = true},
        .applies = meets_tree_bcast_swaps_host_flags,
        .condition = "a rendezvous bcast or allreduce on more ranks than a flat bcast serves (3), "
                     "with the result in host memory on only some of them",
        .outcome = "wrong result",
        .cause = "each sender reads with its peer's host flag, and writes with its own",
        .way_round = use_one_memory,
    },
    [WRITE_KEEPS_HOST_FLAG] = {
        .name = "write-keeps-host-flag",
        .is_in = {[REVISION_MAIN] = true, [REVISION_A0BA7EA] = true},
        .applies = meets_write_keeps_host_flag,
        .condition = "a rendezvous write to card memory by a rank whose own result is in host "
                     "memory, or that has already written to a peer's: in allgather, alltoall, "
                     "gather, scatter, reduce_scatter, and a bcast or allreduce of at most 3 "
                     "ranks",
        .outcome = "wrong result, in some cases only with bad timing",
        .cause = "a peer's address can set the host flag of a write, but never clears it",
        .way_round = use_one_memory,
    },
    [ALLGATHER_KEEPS_SOURCE_FLAG] = {
        .name = "allgather-keeps-source-flag",
        .is_in = {[REVISION_MAIN] = true, [REVISION_A0BA7EA] = true},
        .applies = meets_allgather_keeps_source_flag,
        .condition = "a rendezvous allgather in which a rank has its source in host memory and "
                     "its result on the card",
        .outcome = "wrong result",
        .cause = "blocks are passed on from the result, but read with the host flag of the source",
        .way_round = use_one_memory,
    },
    [GATHER_ASKS_ROOT] = {
        .name = "gather-asks-root",
        .is_in = {[REVISION_MAIN] = true, [REVISION_A0BA7EA] = true},
        .applies = meets_gather_asks_root,
        .condition = "a rendezvous gather whose root is neither the first rank nor the last; or, "
                     "above 32 KiB a rank, whose root is rank 1",
        .outcome = "hang; on two ranks, a message left over",
        .cause = "the root sends a burst of addresses without leaving itself out",
        .way_round = "gather to rank 0; on two ranks, also keep to 32 KiB a rank",
    },
    [GATHER_ASKS_PAST_LAST_RANK] = {
        .name = "gather-asks-past-last-rank",
        .is_in = {[REVISION_MAIN] = true, [REVISION_A0BA7EA] = true},
        .applies = meets_gather_asks_past_last_rank,
        .condition = "a rendezvous gather of more than 32 KiB a rank, whose root is the last rank "
                     "but one and is not rank 1",
        .outcome = "a message left over",
        .cause = "the root's burst of addresses runs on to a rank that does not exist",
        .way_round = "keep to 32 KiB a rank",
    },
    [SPARE_OVERRUN] = {
        .name = "spare-overrun",
        .is_in = {[REVISION_MAIN] = true, [REVISION_A0BA7EA] = true},
        .applies = meets_spare_overrun,
        .condition = "a rendezvous reduce, allreduce or reduce_scatter that needs more than a "
                     "spare buffer: one rank's input in the tree, or a slot for each rank when "
                     "flat",
        .outcome = "write outside a buffer",
        .cause = "the firmware never compares a call with the rendezvous limit",
        .way_round = "use larger spare buffers",
    },
    [TREE_REDUCE_READS_HOST] = {
        .name = "tree-reduce-reads-host",
        .is_in = {[REVISION_MAIN] = true, [REVISION_A0BA7EA] = true},
        .applies = meets_tree_reduce_reads_host,
        .condition = "a reduce, allreduce or reduce_scatter that takes the tree, unless it has 5 "
                     "ranks and the one before the root has its source in host memory",
        .outcome = "wrong result",
        .cause = "a test that is always true makes ranks deep in the tree read from host memory",
        .way_round = stay_flat,
    },
    [TREE_REDUCE_FLAGS_ON_SPARES] = {
        .name = "tree-reduce-flags-on-spares",
        .is_in = {[REVISION_MAIN] = true, [REVISION_A0BA7EA] = true},
        .applies = meets_tree_reduce_flags_on_spares,
        .condition = "a reduce, allreduce or reduce_scatter that takes the tree, with any buffer "
                     "in host memory",
        .outcome = "wrong result; an allreduce wholly in host memory escapes",
        .cause = "the host flags of the caller's buffers are used for the spare buffers too",
        .way_round = stay_flat,
    },
    [TREE_REDUCE_DROPS_RESULT] = {
        .name = "tree-reduce-drops-result",
        .is_in = {[REVISION_MAIN] = true, [REVISION_A0BA7EA] = true},
        .applies = meets_tree_reduce_drops_result,
        .condition = "a reduce, allreduce or reduce_scatter that takes the tree, on a number of "
                     "ranks that is a power of two",
        .outcome = "wrong result",
        .cause = "the root misses that its last step has come, and leaves the sum in a spare "
                 "buffer",
        .way_round = stay_flat,
    },
    [TREE_REDUCE_STALE_SUM] = {
        .name = "tree-reduce-stale-sum",
        .is_in = {[REVISION_MAIN] = true, [REVISION_A0BA7EA] = true},
        .applies = meets_tree_reduce_stale_sum,
        .condition = "a reduce, allreduce or reduce_scatter that takes the tree, in which a rank "
                     "idles between its last sum and its send for a number of steps that is no "
                     "multiple of 3: on 10, 18 to 20, 26 ranks and so on",
        .outcome = "wrong result",
        .cause = "the spare buffers change roles even on idle steps, so a rank sends the wrong "
                 "one",
        .way_round = stay_flat,
    },
    [TREE_REDUCE_SPARE_RACE] = {
        .name = "tree-reduce-spare-race",
        .is_in = {[REVISION_MAIN] = true, [REVISION_A0BA7EA] = true},
        .applies = meets_tree_reduce_spare_race,
        .condition = "any reduce, allreduce or reduce_scatter that takes the tree: by rendezvous, "
                     "on more than 4 ranks, with an input above 32 KiB or a quarter of a spare "
                     "buffer",
        .outcome = "wrong result, with bad timing",
        .cause = "a rank lets a peer write to the spare buffer that still holds its sum",
        .way_round = stay_flat,
    },
    [REDUCE_SCATTER_OVERWRITES_SOURCE] = {
        .name = "reduce-scatter-overwrites-source",
        .is_in = {[REVISION_MAIN] = true, [REVISION_A0BA7EA] = true},
        .applies = meets_reduce_scatter_overwrites_source,
        .condition = "any rendezvous reduce_scatter",
        .outcome = "an input changed",
        .cause = "rank 0 collects the whole sum in its own source buffer",
        .way_round = "raise the eager limit, so that the call is eager",
    },
    [REDUCE_SCATTER_WRONG_SOURCE_FLAG] = {
        .name = "reduce-scatter-wrong-source-flag",
        .is_in = {[REVISION_MAIN] = true, [REVISION_A0BA7EA] = true},
        .applies = meets_reduce_scatter_wrong_source_flag,
        .condition = "a rendezvous reduce_scatter in which rank 0 has just one of its source and "
                     "result in host memory",
        .outcome = "wrong result",
        .cause = "the sum lies in the source buffer, but is scattered with the host flag of the "
                 "result",
        .way_round = use_one_memory,
    },
    [NOTIFICATION_QUEUE_OVERFLOW] = {
        .name = "notification-queue-overflow",
        .is_in = {[REVISION_MAIN] = true, [REVISION_A0BA7EA] = true},
        .can_be_enacted = true,
        .applies = meets_notification_queue_overflow,
        .condition = "a barrier, alltoall or rendezvous reduce_scatter on 12 or more ranks, or a "
                     "rendezvous allgather on 11 or more",
        .outcome = "hang, with bad timing",
        .cause = "the pending queue holds 9 notifications, and its only reader blocks on writing "
                 "a tenth",
        .way_round = "use fewer ranks",
    },
    [ANY_ADDRESS_FROM_NEXT_CALL] = {
        .name = "any-address-from-next-call",
        .is_in = {[REVISION_MAIN] = true, [REVISION_A0BA7EA] = true},
        .applies = meets_any_address_from_next_call,
        .condition = "any rendezvous call that starts while a rank is still in an alltoall, "
                     "rendezvous scatter or rendezvous reduce_scatter of 3 or more ranks, or in a "
                     "rendezvous bcast or allreduce of 3",
        .outcome = "wrong result or hang, with bad timing",
        .cause = "a rank that waits for any address takes one that a faster peer sent for its "
                 "next call",
        .way_round = "put a barrier of the hosts between the calls",
    },
    [EARLY_MESSAGES_FILL_RX_BUFFERS] = {
        .name = "early-messages-fill-rx-buffers",
        .is_in = {[REVISION_MAIN] = true, [REVISION_A0BA7EA] = true},
        .applies = meets_early_messages_fill_rx_buffers,
        .condition = "an eager call on 3 or more ranks that can fill the rx buffers of a rank "
                     "which still waits for a third rank in the call before",
        .outcome = "hang, with bad timing",
        .cause = "the message that the rank waits for finds every rx buffer taken by the next "
                 "call's",
        .way_round = "put a barrier of the hosts between the calls",
    },
    [SOFT_RESET_KEEPS_PENDING_COUNT] = {
        .name = "soft-reset-keeps-pending-count",
        .is_in = {[REVISION_MAIN] = true, [REVISION_A0BA7EA] = true},
        .can_be_enacted = true,
        .applies = meets_soft_reset_keeps_pending_count,
        .condition = "any rendezvous call after a soft reset that found a notification pending",
        .outcome = "hang",
        .cause = "the reset empties the pending queue but not the firmware's count of it, so a "
                 "read blocks for ever",
        .way_round = "reprogram the card",
    },
    [CONFIG_COUNT_NOT_WRITTEN] = {
        .name = "config-count-not-written",
        .is_in = {[REVISION_MAIN] = true, [REVISION_A0BA7EA] = true},
        .can_be_enacted = true,
        .applies = meets_config_count_not_written,
        .condition = "a hardware driver sets the timeout, the eager limit or the rendezvous limit",
        .outcome = "wrong limits",
        .cause = "the driver does not write the count register, so the card takes the value that "
                 "an earlier call left there",
        .way_round = "write the count register before the call",
    },
    [RETURN_CODE_IGNORED] = {
        .name = "return-code-ignored",
        .is_in = {[REVISION_MAIN] = true, [REVISION_A0BA7EA] = true},
        .can_be_enacted = true,
        .applies = meets_return_code_ignored,
        .condition = "any call that ends with a return code other than 0",
        .outcome = "an error goes unseen",
        .cause = "an inverted test in the driver reports 0 for every call, in simulation too",
        .way_round = "read the return code at 0x1FFC of exchange memory",
    },
    [FLAT_REDUCE_WRITES_HOST_SPARE] = {
        .name = "flat-reduce-writes-host-spare",
        .is_in = {[REVISION_A0BA7EA] = true},
        .can_be_enacted = true,
        .applies = meets_flat_reduce_writes_host_spare,
        .condition = "a flat rendezvous reduce, allreduce or reduce_scatter in which a rank other "
                     "than the root has its result in host memory",
        .outcome = "wrong result",
        .cause = "a rank writes with its own result's host flag, so its data misses the root's "
                 "spare buffer on the card",
        .way_round = "keep the buffers in card memory",
    },
    [HOST_FLAGS_BECOME_STREAM_FLAGS] = {
        .name = "host-flags-become-stream-flags",
        .is_in = {[REVISION_A0BA7EA] = true},
        .can_be_enacted = true,
        .applies = meets_host_flags_become_stream_flags,
        .condition = "a rendezvous allreduce or reduce_scatter with any buffer in host memory",
        .outcome = "any failure, or right by luck",
        .cause = "the second half of the call gets the host flags a byte too low, reads them as "
                 "stream flags, and may go eagerly",
        .way_round = "keep the buffers in card memory",
    },
    [RENDEZVOUS_ADVANCES_SEQUENCE] = {
        .name = "rendezvous-advances-sequence",
        .is_in = {[REVISION_A0BA7EA] = true},
        .can_be_enacted = true,
        .applies = meets_rendezvous_advances_sequence,
        .condition = "any rendezvous call but a barrier",
        .outcome = "sequence numbers disagree",
        .cause = "a rendezvous write advances the sender's sequence number but not the "
                 "receiver's, so later eager calls hang",
        .way_round = "use only eager calls or only rendezvous calls",
    },
    [PENDING_QUEUE_EXTRA_WORDS] = {
        .name = "pending-queue-extra-words",
        .is_in = {[REVISION_A0BA7EA] = true},
        .applies = meets_pending_queue_extra_words,
        .condition = "a flat rendezvous allreduce or reduce_scatter on 3 or more ranks",
        .outcome = "wrong result or hang, with bad timing",
        .cause = "a notification of 7 words is put back in the pending queue as 9",
        .way_round = "raise the eager limit, so that the call is eager",
    },
    [ONE_RANK_DROPS_HOST_FLAGS] = {
        .name = "one-rank-drops-host-flags",
        .is_in = {[REVISION_A0BA7EA] = true},
        .applies = meets_one_rank_drops_host_flags,
        .condition = "an allreduce or alltoall on one rank, with any buffer in host memory",
        .outcome = "wrong result",
        .cause = "the call becomes a copy, which is not given the host flags",
        .way_round = "use copy",
    },
};
/* clang-format on */
