// Our reduction unit behind ports that stall at random, and take each operand in its own time.
module stalling_reducer (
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

  localparam int unsigned Depth = 16;

  logic [15:0]  noise_q;
  logic [511:0] op0_q, op1_q, result;
  logic [7:0]   alu_id_q;
  logic [4:0]   open_q;  // results that have a place in the queue
  logic         has_op0_q, has_op1_q, reduces, has_result, gives, unused_full;

  assign m_axis_arith_op0_tready = !has_op0_q && noise_q[0];
  assign m_axis_arith_op1_tready = !has_op1_q && noise_q[5] && m_axis_arith_op1_tvalid;
  assign reduces = has_op0_q && has_op1_q && open_q < 5'(Depth) && alu_id_q < 10;
  assign gives = s_axis_arith_res_tvalid && s_axis_arith_res_tready;

  cclo_reducer i_reducer (
    .clk_i   (ap_clk),
    .clear_i (!ap_rst_n),
    .valid_i (reduces),
    .alu_id_i(alu_id_q[3:0]),
    .op0_i   (op0_q),
    .op1_i   (op1_q),
    .valid_o (has_result),
    .result_o(result)
  );

  cclo_fifo #(.item_t(logic [511:0]), .Depth(Depth)) i_results (
    .clk_i  (ap_clk),
    .clear_i(!ap_rst_n),
    .push_i (has_result),
    .item_i (result),
    .full_o (unused_full),
    .valid_o(s_axis_arith_res_tvalid),
    .front_o(s_axis_arith_res_tdata),
    .pop_i  (gives)
  );

  always_ff @(posedge ap_clk) begin
    noise_q <= {noise_q[14:0], ^(noise_q & 16'hB400)};
    open_q  <= open_q + 5'(reduces) - 5'(gives);
    if (reduces) {has_op0_q, has_op1_q} <= '0;
    if (m_axis_arith_op0_tvalid && m_axis_arith_op0_tready) begin
      {has_op0_q, op0_q, alu_id_q} <= {1'b1, m_axis_arith_op0_tdata, m_axis_arith_op0_tdest};
    end
    if (m_axis_arith_op1_tvalid && m_axis_arith_op1_tready) begin
      {has_op1_q, op1_q} <= {1'b1, m_axis_arith_op1_tdata};
    end
    if (!ap_rst_n) {noise_q, open_q, has_op0_q, has_op1_q} <= {16'd1, 7'd0};
  end

endmodule
