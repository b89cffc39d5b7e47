/* For each erratum, whether a call meets it. table.c says the same in words. */
#ifndef MODEL_ERRATA_PREDICATES_H
#define MODEL_ERRATA_PREDICATES_H

#include "model/errata/errata.h"

/* eager.c */
bool meets_eager_send_to_self(const struct call_facts *facts);
bool meets_eager_bcast_repeats_segment(const struct call_facts *facts);
bool meets_allreduce_empty_segment(const struct call_facts *facts);
bool meets_allreduce_empty_tail(const struct call_facts *facts);
bool meets_eager_overruns_rx_buffer(const struct call_facts *facts);
bool meets_receive_needs_too_many_buffers(const struct call_facts *facts);
bool meets_ragged_segment(const struct call_facts *facts);
bool meets_moves_outrun_statuses(const struct call_facts *facts);
bool meets_early_messages_fill_rx_buffers(const struct call_facts *facts);

/* rendezvous.c */
bool meets_parked_call_starves_new_calls(const struct call_facts *facts);
bool meets_tree_bcast_swaps_host_flags(const struct call_facts *facts);
bool meets_write_keeps_host_flag(const struct call_facts *facts);
bool meets_allgather_keeps_source_flag(const struct call_facts *facts);
bool meets_gather_asks_root(const struct call_facts *facts);
bool meets_gather_asks_past_last_rank(const struct call_facts *facts);
bool meets_reduce_scatter_overwrites_source(const struct call_facts *facts);
bool meets_reduce_scatter_wrong_source_flag(const struct call_facts *facts);
bool meets_notification_queue_overflow(const struct call_facts *facts);
bool meets_any_address_from_next_call(const struct call_facts *facts);
bool meets_soft_reset_keeps_pending_count(const struct call_facts *facts);
bool meets_host_flags_become_stream_flags(const struct call_facts *facts);
bool meets_rendezvous_advances_sequence(const struct call_facts *facts);

/* reduce.c */
bool meets_spare_overrun(const struct call_facts *facts);
bool meets_tree_reduce_reads_host(const struct call_facts *facts);
bool meets_tree_reduce_flags_on_spares(const struct call_facts *facts);
bool meets_tree_reduce_drops_result(const struct call_facts *facts);
bool meets_tree_reduce_stale_sum(const struct call_facts *facts);
bool meets_tree_reduce_spare_race(const struct call_facts *facts);
bool meets_flat_reduce_writes_host_spare(const struct call_facts *facts);
bool meets_pending_queue_extra_words(const struct call_facts *facts);

/* others.c */
bool meets_allgather_sends_to_self(const struct call_facts *facts);
bool meets_one_rank_drops_host_flags(const struct call_facts *facts);
bool meets_alltoall_compressed(const struct call_facts *facts);
bool meets_config_count_not_written(const struct call_facts *facts);
bool meets_return_code_ignored(const struct call_facts *facts);

#endif
