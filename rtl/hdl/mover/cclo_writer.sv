// Delivers results that stay on this card, to memory or to the kernel. A job's status shows once
// memory has acknowledged all of it.
module cclo_writer
  import cclo_pkg::*;
(
  input  logic       clk_i,
  input  logic       rst_ni,
  input  logic       clear_i,

  input  logic       push_i,
  input  write_job_t job_i,

  output beats_t     room_o,
  input  logic       claim_i,
  input  beats_t     claim_beats_i,
  input  beat_t      s_result_tdata_i,
  input  logic       s_result_tlast_i,
  input  logic       s_result_tvalid_i,

  // Memory and the kernel share all but the handshake.
  output beat_t      m_tdata_o,
  output keep_t      m_tkeep_o,
  output logic       m_tlast_o,
  output burst_t     m_tuser_o,
  output logic [7:0] m_tdest_o,
  output logic       m_memory_tvalid_o,
  input  logic       m_memory_tready_i,
  output logic       m_kernel_tvalid_o,
  input  logic       m_kernel_tready_i,
  input  logic       kernel_is_free_i,
  input  logic       taken_i,
  input  logic       refused_i,
  input  logic       acknowledged_i,

  output logic       status_valid_o,
  output word_t      status_o,
  input  logic       status_pop_i,
  output logic       is_active_o
);

  write_job_t job;
  word_t      written_bytes_q, left_bytes;
  beats_t     shown;
  logic [4:0] unacknowledged;
  logic       has_job, memory_has_room, starts, is_busy, offers, moves, burst_ends;
  logic       burst_ended_q, write_ended_q, job_ended_q, failed_q, failed_d;
  logic       unused_full, unused_first;

  cclo_fifo #(.item_t(write_job_t), .Depth(CommandDepth)) i_jobs (
    .clk_i, .clear_i, .push_i,
    .item_i (job_i),
    .full_o (unused_full),
    .valid_o(has_job),
    .front_o(job),
    .pop_i  (burst_ends && m_tuser_o.last)
  );

  cclo_burst_buffer #(.Depth(ResultBeats)) i_data (
    .clk_i, .clear_i, .room_o, .claim_i, .claim_beats_i, .m_tdata_o,
    .shown_o   (shown),
    .free_i    (burst_ends),
    .s_tdata_i (s_result_tdata_i),
    .s_tlast_i (s_result_tlast_i),
    .s_tvalid_i(s_result_tvalid_i),
    .m_tready_i(moves)
  );

  cclo_write_tracker i_writes (
    .clk_i, .rst_ni, .clear_i, .taken_i, .acknowledged_i,
    .ended_i    (write_ended_q),
    .has_room_o (memory_has_room),
    .remaining_o(unacknowledged)
  );

  assign left_bytes = job.bytes - written_bytes_q;
  assign m_tdest_o = job.stream;
  assign m_tuser_o = '{
      address: job.address + address_t'(written_bytes_q),
      bytes: 16'(least(left_bytes, BurstBytes)),
      move: job.move,
      host: job.host,
      last: left_bytes <= BurstBytes,
      default: '0
  };

  assign starts = has_job && !is_busy && shown >= beats_in(m_tuser_o.bytes) && memory_has_room &&
                  (!job.to_kernel || kernel_is_free_i);
  assign offers = starts || is_busy;
  assign m_memory_tvalid_o = offers && job.to_memory;
  assign m_kernel_tvalid_o = offers && job.to_kernel;
  assign moves = offers && (!job.to_memory || m_memory_tready_i) &&
                 (!job.to_kernel || m_kernel_tready_i);
  assign burst_ends = moves && m_tlast_o;

  cclo_burst_counter i_burst (
    .clk_i, .clear_i,
    .start_i(starts),
    .bytes_i(m_tuser_o.bytes),
    .moves_i(moves),
    .busy_o (is_busy),
    .first_o(unused_first),
    .last_o (m_tlast_o),
    .keep_o (m_tkeep_o)
  );

  // Memory says whether it refuses a burst in the cycle after its last beat.
  assign failed_d = failed_q || refused_i;

  cclo_fenced_fifo #(.item_t(word_t), .Depth(CommandDepth)) i_statuses (
    .clk_i, .clear_i, .acknowledged_i,
    .remaining_i(unacknowledged),
    .push_i     (job_ended_q),
    .item_i     (failed_d ? BadAddress : '0),
    .valid_o    (status_valid_o),
    .front_o    (status_o),
    .pop_i      (status_pop_i)
  );

  assign is_active_o = offers || burst_ended_q || acknowledged_i;

  always_ff @(posedge clk_i) begin
    if (burst_ends) written_bytes_q <= m_tuser_o.last ? '0 : written_bytes_q + BurstBytes;
    burst_ended_q <= burst_ends;
    write_ended_q <= burst_ends && job.to_memory;
    job_ended_q   <= burst_ends && m_tuser_o.last;
    failed_q      <= failed_d && !job_ended_q;
    if (clear_i) begin
      written_bytes_q <= '0;
      burst_ended_q   <= 1'b0;
      write_ended_q   <= 1'b0;
      job_ended_q     <= 1'b0;
      failed_q        <= 1'b0;
    end
  end

endmodule
