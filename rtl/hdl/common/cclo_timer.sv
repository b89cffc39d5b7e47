// Keeps a unit busy. Started in cycle t, it is idle again in cycle t + cycles_i.
module cclo_timer (
  input  logic       clk_i,
  input  logic       clear_i,
  input  logic       start_i,
  input  logic [3:0] cycles_i,
  output logic       busy_o,
  output logic       ending_o   // this is its last busy cycle
);

  logic [3:0] left_q;

  assign busy_o   = left_q != 0;
  assign ending_o = left_q == 1;

  always_ff @(posedge clk_i) begin
    if (clear_i) left_q <= '0;
    else if (start_i) left_q <= cycles_i - 1;
    else if (busy_o) left_q <= left_q - 1;
  end

endmodule
