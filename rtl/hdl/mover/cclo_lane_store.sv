// The end of the lane, which never stalls. Two steps of a narrow result make a beat.
module cclo_lane_store
  import cclo_pkg::*;
(
  input  logic  clk_i,
  input  logic  clear_i,

  input  word_t steps_i,
  input  logic  is_narrow_i,
  input  beat_t data_i,
  input  logic  valid_i,

  output beat_t m_tdata_o,
  output logic  m_tlast_o,
  output logic  m_tvalid_o,

  output word_t stored_o,   // steps, before this cycle
  output logic  job_ends_o
);

  logic [HalfBits-1:0] first_half_q;

  assign m_tlast_o  = step_ends_burst(stored_o, steps_i);
  assign m_tvalid_o = valid_i && (!is_narrow_i || stored_o[0] || m_tlast_o);
  assign job_ends_o = valid_i && stored_o + 1 == steps_i;

  always_comb begin
    if (!is_narrow_i) m_tdata_o = data_i;
    else if (stored_o[0]) m_tdata_o = {data_i[HalfBits-1:0], first_half_q};
    else m_tdata_o = beat_t'(data_i[HalfBits-1:0]);
  end

  always_ff @(posedge clk_i) begin
    if (valid_i) first_half_q <= data_i[HalfBits-1:0];
    stored_o <= clear_i || job_ends_o ? '0 : stored_o + word_t'(valid_i);
  end

endmodule
