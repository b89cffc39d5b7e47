// Counts the writes that a memory port has taken and not yet acknowledged. Memory answers them
// whatever happens, so only the power-on reset forgets them.
module cclo_write_tracker
  import cclo_pkg::*;
(
  input  logic       clk_i,
  input  logic       rst_ni,
  input  logic       taken_i,
  input  logic       acknowledged_i,
  output logic       has_room_o,      // for a burst that starts now
  output logic [4:0] remaining_o      // once this cycle is over
);

  logic [4:0] in_flight_q;

  assign has_room_o  = in_flight_q + 5'(taken_i) < 5'(WritesInFlight);
  assign remaining_o = in_flight_q + 5'(taken_i) - 5'(acknowledged_i);

  always_ff @(posedge clk_i) begin
    in_flight_q <= rst_ni ? remaining_o : '0;
  end

endmodule
