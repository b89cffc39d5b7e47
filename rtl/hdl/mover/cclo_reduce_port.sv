// Gives pairs of beats to a reduction unit: the one in here, or one outside, which may stall and
// may take the two operands in different cycles.
module cclo_reduce_port
  import cclo_pkg::*;
(
  input  logic       clk_i,
  input  logic       clear_i,
  input  logic       outside_i,

  input  logic [3:0] alu_id_i,
  input  beat_t      op0_i,
  input  beat_t      op1_i,
  input  logic       valid_i,
  output logic       ready_o,

  output beat_t      result_o,
  output logic       valid_o,

  output logic [1:0] m_operands_tvalid_o,
  input  logic [1:0] m_operands_tready_i,
  input  beat_t      s_reduced_tdata_i,
  input  logic       s_reduced_tvalid_i
);

  logic [1:0] taken_q, taken_d;
  logic       own_valid;
  beat_t      own_result;

  cclo_reducer i_reducer (
    .clk_i, .clear_i, .alu_id_i, .op0_i, .op1_i,
    .valid_i (valid_i && !outside_i),
    .valid_o (own_valid),
    .result_o(own_result)
  );

  assign m_operands_tvalid_o = valid_i && outside_i ? ~taken_q : '0;
  assign taken_d             = taken_q | (m_operands_tvalid_o & m_operands_tready_i);
  assign ready_o             = !outside_i || &taken_d;
  assign valid_o             = outside_i ? s_reduced_tvalid_i : own_valid;
  assign result_o            = outside_i ? s_reduced_tdata_i : own_result;

  always_ff @(posedge clk_i) begin
    taken_q <= clear_i || ready_o ? '0 : taken_d;
  end

endmodule
