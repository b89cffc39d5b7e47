// Not a real reducer: it shows how it is wired and clocked, and misbehaves when told to.
// Its names are mirrored, and some are in the upper case of HLS. It has no tkeep or tlast.
module probe #(
  parameter logic [31:0] Step = 1
) (
  input  logic         ap_clk,
  input  logic         ap_rst_n,
  input  logic [511:0] s_axis_arith_op0_TDATA,
  input  logic [  7:0] s_axis_arith_op0_TDEST,
  input  logic         s_axis_arith_op0_TVALID,
  output logic         s_axis_arith_op0_TREADY,
  input  logic [511:0] s_axis_arith_op1_tdata,
  input  logic         s_axis_arith_op1_tvalid,
  output logic         s_axis_arith_op1_tready,
  output logic [511:0] m_axis_arith_res_tdata,
  output logic         m_axis_arith_res_tvalid,
  input  logic         m_axis_arith_res_tready
);
  typedef enum logic [7:0] {
    Behave,
    Finish,
    Stop,
    Fatal,
    Assert,
    Oscillate,
    Display,
    Crash,
    Spin,
    Exit
  } order_e;

  typedef struct packed {
    logic [31:0] edges;
    logic [31:0] sum;
  } state_t;

  state_t state_q;
  order_e order;
  /* verilator lint_off UNOPTFLAT */
  logic ring;
  /* verilator lint_on UNOPTFLAT */
  logic unused;

  assign unused = ^{s_axis_arith_op0_TDATA[63:32], s_axis_arith_op1_tdata[63:0]};
  assign order = order_e'(s_axis_arith_op0_TDEST);
  assign ring = order == Oscillate && !ring;

  assign s_axis_arith_op0_TREADY = m_axis_arith_res_tready;
  assign s_axis_arith_op1_tready = ring;
  assign m_axis_arith_res_tvalid = s_axis_arith_op0_TVALID && s_axis_arith_op1_tvalid;
  assign m_axis_arith_res_tdata = {
    s_axis_arith_op0_TDATA[511:64] ^ s_axis_arith_op1_tdata[511:64], state_q.sum, state_q.edges
  };

  always_ff @(posedge ap_clk) begin
    state_q.edges <= state_q.edges + Step;
    state_q.sum   <= ap_rst_n ? state_q.sum + s_axis_arith_op0_TDATA[31:0] : '0;
  end

  always @(posedge ap_clk) begin
    case (order)
      Finish: $finish;
      Stop: $stop;
      Fatal: $fatal(1, "out of luck");
      Display: begin
        $display("displayed at %0t", $time);
        $fdisplay(32'h8000_0001, "written to the standard output");
      end
      Crash: $c("*static_cast<volatile int *>(nullptr) = 1;");
      Spin: $c("for (volatile bool spins = true; spins;) {}");
      Exit: $c("exit(0);");
      default: ;
    endcase
    assert (order != Assert);
  end
endmodule
