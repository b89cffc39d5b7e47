// The data plane's arithmetic behind a reducer's ports, for test_arithmetic.c. It cannot stall.
//
// A tdest below 16 is an ALU id. The next two choose a converter, which answers in the same cycle.
module arithmetic (
  input  logic         ap_clk,
  input  logic         ap_rst_n,
  input  logic [511:0] m_axis_arith_op0_tdata,
  input  logic [7:0]   m_axis_arith_op0_tdest,
  input  logic         m_axis_arith_op0_tvalid,
  output logic         m_axis_arith_op0_tready,
  input  logic [511:0] m_axis_arith_op1_tdata,
  input  logic         m_axis_arith_op1_tvalid,
  output logic         m_axis_arith_op1_tready,
  output logic [511:0] s_axis_arith_res_tdata,
  output logic         s_axis_arith_res_tvalid,
  input  logic         s_axis_arith_res_tready
);

  localparam logic [7:0] ToFloat16 = 16, ToFloat32 = 17;

  logic is_given;
  logic [511:0] reduced, floats;
  logic [255:0] halves;

  assign is_given = m_axis_arith_op0_tvalid && m_axis_arith_op1_tvalid;
  assign m_axis_arith_op0_tready = s_axis_arith_res_tready;
  assign m_axis_arith_op1_tready = s_axis_arith_res_tready;

  cclo_reducer i_reducer (
    .clk_i   (ap_clk),
    .clear_i (!ap_rst_n),
    .valid_i (is_given && m_axis_arith_op0_tdest < ToFloat16),
    .alu_id_i(m_axis_arith_op0_tdest[3:0]),
    .op0_i   (m_axis_arith_op0_tdata),
    .op1_i   (m_axis_arith_op1_tdata),
    .valid_o (s_axis_arith_res_tvalid),
    .result_o(reduced)
  );

  cclo_to_float16 i_to_float16 (
    .enable_i(is_given && m_axis_arith_op0_tdest == ToFloat16),
    .floats_i(m_axis_arith_op0_tdata),
    .halves_o(halves)
  );

  cclo_to_float32 i_to_float32 (
    .enable_i(is_given && m_axis_arith_op0_tdest == ToFloat32),
    .halves_i(m_axis_arith_op0_tdata[255:0]),
    .floats_o(floats)
  );

  // A converter that is not enabled must give zeros, or it spoils the other's result.
  assign s_axis_arith_res_tdata = s_axis_arith_res_tvalid ? reduced : floats | 512'(halves);

endmodule
