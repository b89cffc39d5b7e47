// A kernel in old Verilog, with a delay, a lint warning and a port that cclosim does not know.
`timescale 1ns / 10ps
`include "widths.vh"

module greeter #(
  parameter NUMBER = 0
) (
  input                   ap_clk,
  input                   ap_rst_n,
  input                   unknown,
  output [`IDLE_BITS-1:0] ap_idle
);
  assign #1 ap_idle = unknown ? 8'd0 : 8'd1;

  initial $display("greeter has %s and %0d", `WORDS, NUMBER);
endmodule
