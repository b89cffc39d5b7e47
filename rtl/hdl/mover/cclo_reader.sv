// Fetches one operand from memory. It asks for a burst a cycle while its buffer has room, so reads
// run ahead of their use.
module cclo_reader
  import cclo_pkg::*;
(
  input  logic      clk_i,
  input  logic      clear_i,

  input  logic      push_i,
  input  read_job_t job_i,
  output logic      is_full_o,

  output burst_t    m_request_tdata_o,
  output logic      m_request_tvalid_o,
  input  logic      m_request_tready_i,

  input  beat_t     s_memory_tdata_i,
  input  logic      s_memory_tlast_i,
  input  logic      s_memory_tuser_i,  // the address was bad
  input  logic      s_memory_tvalid_i,

  output beat_t     m_operand_tdata_o,
  input  logic      m_operand_tready_i,
  output beats_t    shown_o,
  input  logic      free_i,

  output logic      status_valid_o,
  output word_t     status_o,
  input  logic      status_pop_i,
  output logic      is_active_o
);

  // Moves and claims bound the bursts that end an operand, and the buffer bounds the others.
  localparam int unsigned BurstsInFlight = 128;

  typedef struct packed {
    word_t errors;
    logic  ends_move;
  } asked_t;

  read_job_t  job;
  logic       has_job, asks, has_asked, burst_ends;
  word_t      asked_bytes_q, left_bytes, errors_q, errors_d;
  beats_t     room, beats;
  asked_t     asking, asked, oldest;
  logic [1:0] unused_full;

  cclo_fifo #(.item_t(read_job_t), .Depth(CommandDepth)) i_jobs (
    .clk_i, .clear_i, .push_i,
    .item_i (job_i),
    .full_o (is_full_o),
    .valid_o(has_job),
    .front_o(job),
    .pop_i  (asks && m_request_tdata_o.last)
  );

  assign left_bytes = job.bytes - asked_bytes_q;
  assign m_request_tdata_o = '{
      address: job.address + address_t'(asked_bytes_q),
      bytes: 16'(least(left_bytes, BurstBytes)),
      move: job.move,
      host: job.host,
      last: left_bytes <= BurstBytes,
      default: '0
  };
  assign beats              = beats_in(m_request_tdata_o.bytes);
  assign m_request_tvalid_o = has_job && beats <= room;
  assign asks               = m_request_tvalid_o && m_request_tready_i;

  assign asking = '{errors: job.errors, ends_move: job.ends_move && m_request_tdata_o.last};

  cclo_fifo #(.item_t(asked_t), .Depth(BurstsInFlight)) i_asked (
    .clk_i, .clear_i,
    .push_i (asks),
    .item_i (asking),
    .full_o (unused_full[0]),
    .valid_o(has_asked),
    .front_o(asked),
    .pop_i  (burst_ends)
  );

  cclo_burst_buffer #(.Depth(OperandBeats)) i_data (
    .clk_i, .clear_i, .shown_o, .free_i,
    .room_o       (room),
    .claim_i      (asks),
    .claim_beats_i(beats),
    .s_tdata_i    (s_memory_tdata_i),
    .s_tlast_i    (s_memory_tlast_i),
    .s_tvalid_i   (s_memory_tvalid_i),
    .m_tdata_o    (m_operand_tdata_o),
    .m_tready_i   (m_operand_tready_i)
  );

  // Memory may answer in the very cycle of the request.
  assign oldest     = has_asked ? asked : asking;
  assign burst_ends = s_memory_tvalid_i && s_memory_tlast_i;
  assign errors_d   = errors_q | oldest.errors | (s_memory_tuser_i ? BadAddress : '0);

  cclo_fifo #(.item_t(word_t), .Depth(CommandDepth)) i_statuses (
    .clk_i, .clear_i,
    .push_i (burst_ends && oldest.ends_move),
    .item_i (errors_d),
    .full_o (unused_full[1]),
    .valid_o(status_valid_o),
    .front_o(status_o),
    .pop_i  (status_pop_i)
  );

  assign is_active_o = asks || s_memory_tvalid_i;

  always_ff @(posedge clk_i) begin
    if (asks) asked_bytes_q <= m_request_tdata_o.last ? '0 : asked_bytes_q + BurstBytes;
    if (burst_ends) errors_q <= oldest.ends_move ? '0 : errors_d;
    if (clear_i) begin
      asked_bytes_q <= '0;
      errors_q      <= '0;
    end
  end

endmodule
