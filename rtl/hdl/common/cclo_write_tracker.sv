// Counts the bursts that have been written to a memory port and are not yet acknowledged. Memory
// answers those that it has taken whatever happens, so only the power-on reset forgets them.
module cclo_write_tracker
  import cclo_pkg::*;
(
  input  logic       clk_i,
  input  logic       rst_ni,
  input  logic       clear_i,
  input  logic       ended_i,         // a burst, in the cycle before
  input  logic       taken_i,         // the same, unless registers lie in between
  input  logic       acknowledged_i,
  output logic       has_room_o,      // for a burst that starts now
  output logic [4:0] remaining_o      // once this cycle is over
);

  logic [4:0] untaken_q, in_flight_q, open;

  assign open        = untaken_q + in_flight_q + 5'(ended_i);
  assign has_room_o  = open < 5'(WritesInFlight);
  assign remaining_o = open - 5'(acknowledged_i);

  always_ff @(posedge clk_i) begin
    untaken_q   <= clear_i ? '0 : untaken_q + 5'(ended_i) - 5'(taken_i);
    in_flight_q <= rst_ni ? in_flight_q + 5'(taken_i) - 5'(acknowledged_i) : '0;
  end

endmodule
