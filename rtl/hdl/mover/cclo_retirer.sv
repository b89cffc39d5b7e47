// Ends moves, in order. When each unit of a move has given its status, it releases the move's rx
// buffers, one a cycle, and then gives the move's status.
module cclo_retirer
  import cclo_pkg::*;
(
  input  logic                      clk_i,
  input  logic                      clear_i,

  input  logic                      push_i,
  input  retire_job_t               job_i,
  output logic                      is_full_o,

  input  logic [StatusSources-1:0]  statuses_valid_i,
  input  word_t [StatusSources-1:0] statuses_i,
  output logic [StatusSources-1:0]  statuses_pop_o,

  input  logic                      claim_valid_i,
  input  claim_t                    claim_i,
  output logic                      releases_o,
  output exchange_write_t           release_o,

  output word_t                     m_status_tdata_o,
  output logic                      m_status_tvalid_o,
  input  logic                      m_status_tready_i,

  output logic                      has_job_o,
  output logic                      is_active_o
);

  retire_job_t job;
  logic        is_complete, must_release, releases_last, has_released_q, retires;

  cclo_fifo #(.item_t(retire_job_t), .Depth(CommandDepth)) i_jobs (
    .clk_i, .clear_i, .push_i,
    .item_i (job_i),
    .full_o (is_full_o),
    .valid_o(has_job_o),
    .front_o(job),
    .pop_i  (retires)
  );

  assign is_complete   = has_job_o && (job.awaits & ~statuses_valid_i) == '0;
  assign must_release  = job.releases && !has_released_q;
  assign releases_o    = is_complete && must_release && claim_valid_i;
  assign releases_last = releases_o && claim_i.ends_move;
  assign release_o     = word_write(releases_o, rx_entry(claim_i.buffer), RxIdle, claim_i.buffer);

  always_comb begin
    m_status_tdata_o = job.errors;
    for (int source = 0; source < StatusSources; source++) begin
      if (job.awaits[source]) m_status_tdata_o |= statuses_i[source];
    end
  end

  assign m_status_tvalid_o = is_complete && (!must_release || releases_last);
  assign retires           = m_status_tvalid_o && m_status_tready_i;
  assign statuses_pop_o    = retires ? job.awaits : '0;
  assign is_active_o       = releases_o || retires;

  always_ff @(posedge clk_i) begin
    has_released_q <= !clear_i && !retires && (has_released_q || releases_last);
  end

endmodule
