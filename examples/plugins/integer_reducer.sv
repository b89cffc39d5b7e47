// A reduction unit for integers only: sum and max of int32 and int64.
//
// As in ACCL, the tdest of operand 0 names the operation, and its tkeep and tlast pass on to the
// result. For the ids of floats (0, 1, 4, 5, 6 and 9), and for unknown ones, the result is zero: a
// run ends, and reports wrong elements.
//
// It pauses in about one cycle of four, to show that a plug-in may stall on any beat.
module integer_reducer (
  input  logic         ap_clk,
  input  logic         ap_rst_n,

  // The ports have the names of the card's ports that they are wired to.
  input  logic [511:0] m_axis_arith_op0_tdata,
  input  logic [63:0]  m_axis_arith_op0_tkeep,
  input  logic [7:0]   m_axis_arith_op0_tdest,
  input  logic         m_axis_arith_op0_tlast,
  input  logic         m_axis_arith_op0_tvalid,
  output logic         m_axis_arith_op0_tready,

  input  logic [511:0] m_axis_arith_op1_tdata,
  input  logic [63:0]  m_axis_arith_op1_tkeep,
  input  logic [7:0]   m_axis_arith_op1_tdest,
  input  logic         m_axis_arith_op1_tlast,
  input  logic         m_axis_arith_op1_tvalid,
  output logic         m_axis_arith_op1_tready,

  output logic [511:0] s_axis_arith_res_tdata,
  output logic [63:0]  s_axis_arith_res_tkeep,
  output logic         s_axis_arith_res_tlast,
  output logic         s_axis_arith_res_tvalid,
  input  logic         s_axis_arith_res_tready
);

  localparam logic [7:0] SumInt32 = 2, SumInt64 = 3, MaxInt32 = 7, MaxInt64 = 8;

  // Reduces 64 bits of a beat: one int64, or two int32.
  function automatic logic [63:0] reduce(logic [7:0] id, logic [63:0] a, logic [63:0] b);
    case (id)
      SumInt32: return {a[63:32] + b[63:32], a[31:0] + b[31:0]};
      SumInt64: return a + b;
      MaxInt32: return {max32(a[63:32], b[63:32]), max32(a[31:0], b[31:0])};
      MaxInt64: return $signed(a) > $signed(b) ? a : b;
      default:  return '0;
    endcase
  endfunction

  function automatic int max32(int a, int b);
    return a > b ? a : b;
  endfunction

  logic [7:0] noise_q;
  logic has_operands, has_room, takes, unused;

  assign has_operands = m_axis_arith_op0_tvalid && m_axis_arith_op1_tvalid;
  assign has_room = !s_axis_arith_res_tvalid || s_axis_arith_res_tready;
  assign takes = has_operands && has_room && noise_q[1:0] != '0;

  // Ready may wait for valid. Valid may never wait for ready.
  assign m_axis_arith_op0_tready = takes;
  assign m_axis_arith_op1_tready = takes;

  assign unused = ^{m_axis_arith_op1_tkeep, m_axis_arith_op1_tdest, m_axis_arith_op1_tlast};

  always_ff @(posedge ap_clk) begin
    if (!ap_rst_n) begin
      noise_q <= 8'hFF;
      s_axis_arith_res_tvalid <= 1'b0;
    end else begin
      if (has_operands) noise_q <= {noise_q[6:0], ^(noise_q & 8'b1011_1000)};
      if (has_room) s_axis_arith_res_tvalid <= takes;
    end
  end

  always_ff @(posedge ap_clk) begin
    if (takes) begin
      for (int at = 0; at < 512; at += 64) begin
        s_axis_arith_res_tdata[at+:64] <= reduce(
            m_axis_arith_op0_tdest, m_axis_arith_op0_tdata[at+:64], m_axis_arith_op1_tdata[at+:64]);
      end
      s_axis_arith_res_tkeep <= m_axis_arith_op0_tkeep;
      s_axis_arith_res_tlast <= m_axis_arith_op0_tlast;
    end
  end

endmodule
