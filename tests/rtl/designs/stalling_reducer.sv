// Our reduction unit behind ports that stall at random, and take a whole burst of op0 before
// any of op1.
module stalling_reducer (
  input  logic         ap_clk,
  input  logic         ap_rst_n,
  input  logic [511:0] m_axis_arith_op0_tdata,
  input  logic [7:0]   m_axis_arith_op0_tdest,
  input  logic         m_axis_arith_op0_tlast,
  input  logic         m_axis_arith_op0_tvalid,
  output logic         m_axis_arith_op0_tready,
  input  logic [511:0] m_axis_arith_op1_tdata,
  input  logic         m_axis_arith_op1_tvalid,
  output logic         m_axis_arith_op1_tready,
  output logic [511:0] s_axis_arith_res_tdata,
  output logic         s_axis_arith_res_tvalid,
  input  logic         s_axis_arith_res_tready
);

  localparam int unsigned Depth = 16;

  logic [15:0]  noise_q;
  logic [511:0] op0, result;
  logic [7:0]   alu_id_q;
  logic [4:0]   open_q;  // results that have a place in the queue
  logic [1:0]   unused_full;
  logic         has_burst_q, has_op0, takes_op0, reduces, has_result, gives;

  assign m_axis_arith_op0_tready = !has_burst_q && noise_q[0];
  assign m_axis_arith_op1_tready = reduces;
  assign takes_op0 = m_axis_arith_op0_tvalid && m_axis_arith_op0_tready;
  assign reduces = has_burst_q && has_op0 && m_axis_arith_op1_tvalid && noise_q[5] &&
                   open_q < 5'(Depth) && alu_id_q < 10;
  assign gives = s_axis_arith_res_tvalid && s_axis_arith_res_tready;

  cclo_fifo #(.item_t(logic [511:0]), .Depth(64)) i_op0 (
    .clk_i  (ap_clk),
    .clear_i(!ap_rst_n),
    .push_i (takes_op0),
    .item_i (m_axis_arith_op0_tdata),
    .full_o (unused_full[0]),
    .valid_o(has_op0),
    .front_o(op0),
    .pop_i  (reduces)
  );

  cclo_reducer i_reducer (
    .clk_i   (ap_clk),
    .clear_i (!ap_rst_n),
    .valid_i (reduces),
    .alu_id_i(alu_id_q[3:0]),
    .op0_i   (op0),
    .op1_i   (m_axis_arith_op1_tdata),
    .valid_o (has_result),
    .result_o(result)
  );

  cclo_fifo #(.item_t(logic [511:0]), .Depth(Depth)) i_results (
    .clk_i  (ap_clk),
    .clear_i(!ap_rst_n),
    .push_i (has_result),
    .item_i (result),
    .full_o (unused_full[1]),
    .valid_o(s_axis_arith_res_tvalid),
    .front_o(s_axis_arith_res_tdata),
    .pop_i  (gives)
  );

  always_ff @(posedge ap_clk) begin
    noise_q <= {noise_q[14:0], ^(noise_q & 16'hB400)};
    open_q  <= open_q + 5'(reduces) - 5'(gives);
    if (!has_op0) has_burst_q <= 1'b0;
    if (takes_op0) {has_burst_q, alu_id_q} <= {m_axis_arith_op0_tlast, m_axis_arith_op0_tdest};
    if (!ap_rst_n) {noise_q, open_q, has_burst_q} <= {16'd1, 6'd0};
  end

endmodule
