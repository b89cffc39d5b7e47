// Counts the beats of a burst, whose first may move in the very cycle in which it starts.
module cclo_burst_counter
  import cclo_pkg::*;
(
  input  logic        clk_i,
  input  logic        clear_i,
  input  logic        start_i,
  input  logic [15:0] bytes_i,  // steady through the burst
  input  logic        moves_i,
  output logic        busy_o,   // it started in an earlier cycle
  output logic        first_o,
  output logic        last_o,
  output keep_t       keep_o
);

  beats_t moved_q;

  assign first_o = moved_q == 0;
  assign last_o  = moved_q + 1 == beats_in(bytes_i);
  assign keep_o  = last_o ? last_keep(bytes_i) : '1;

  always_ff @(posedge clk_i) begin
    if (start_i) busy_o <= 1'b1;
    if (moves_i) moved_q <= moved_q + 1;
    if (clear_i || (moves_i && last_o)) begin
      busy_o  <= 1'b0;
      moved_q <= '0;
    end
  end

endmodule
