// A kernel in old Verilog, with a delay, a lint warning, a misspelt port and an unknown one.
`timescale 1ns / 10ps
`include "widths.vh"

module greeter #(
  parameter NUMBER = 0
) (
  input                   ap_clk,
  input                   ap_rst_n,
  input                   unknown,
  input  [31:0]           cclo_rnk,
  input  [511:0]          m_axis_krnl_tdata,
  input                   m_axis_krnl_tvalid,
  output                  m_axis_krnl_tready,
  output [`IDLE_BITS-1:0] ap_idle
);
  assign #1 ap_idle = unknown ? 8'd0 : 8'd1;
  assign m_axis_krnl_tready = 1'b1;

  initial $display("greeter has %s and %0d", `WORDS, NUMBER);
endmodule
