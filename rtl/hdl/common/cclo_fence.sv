// Holds items back until memory has acknowledged the writes before them. It only counts them, and
// they pass in order: one that need not wait still stays behind one that must.
module cclo_fence
  import cclo_pkg::*;
(
  input  logic       clk_i,
  input  logic       clear_i,
  input  logic       acknowledged_i,
  input  logic [4:0] remaining_i,  // from the port's cclo_write_tracker
  input  logic       item_i,
  input  logic       waits_i,
  output logic [5:0] passed_o
);

  localparam int unsigned Slots = 2 * WritesInFlight;

  // A slot for each write in flight counts the items that its acknowledgement lets pass.
  logic [5:0]       held_q[Slots];
  logic [Slots-1:0] is_used_q;
  logic [4:0]       answered_q, answered_d;
  logic [4:0]       ahead_q, ahead_d;  // how many more the latest item awaits
  logic [4:0]       slot;

  assign answered_d = answered_q + 5'(acknowledged_i);
  assign ahead_d = item_i && waits_i ? remaining_i : ahead_q - 5'(acknowledged_i && ahead_q != 0);
  assign slot = answered_d + ahead_d;
  assign passed_o = (acknowledged_i && is_used_q[answered_d] ? held_q[answered_d] : '0) +
                    6'(item_i && ahead_d == 0);

  always_ff @(posedge clk_i) begin
    answered_q <= answered_d;
    ahead_q    <= ahead_d;
    if (acknowledged_i) is_used_q[answered_d] <= 1'b0;
    if (item_i && ahead_d != 0) begin
      held_q[slot]    <= is_used_q[slot] ? held_q[slot] + 1 : 1;
      is_used_q[slot] <= 1'b1;
    end
    if (clear_i) begin
      answered_q <= '0;
      ahead_q    <= '0;
      is_used_q  <= '0;
    end
  end

endmodule
