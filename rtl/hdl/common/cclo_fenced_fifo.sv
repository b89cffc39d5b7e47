// A queue whose items show only when memory has acknowledged the writes before them.
module cclo_fenced_fifo #(
  parameter type         item_t = logic,
  parameter int unsigned Depth  = 16
) (
  input  logic       clk_i,
  input  logic       clear_i,
  input  logic       acknowledged_i,
  input  logic [4:0] remaining_i,
  input  logic       push_i,
  input  item_t      item_i,
  output logic       valid_o,
  output item_t      front_o,
  input  logic       pop_i
);

  logic [5:0] passed, shown_q;
  logic       unused_full, unused_valid;

  cclo_fifo #(.item_t(item_t), .Depth(Depth)) i_items (
    .clk_i, .clear_i, .push_i, .item_i, .front_o, .pop_i,
    .full_o (unused_full),
    .valid_o(unused_valid)
  );

  cclo_fence i_fence (
    .clk_i, .clear_i, .acknowledged_i, .remaining_i,
    .item_i  (push_i),
    .waits_i (1'b1),
    .passed_o(passed)
  );

  assign valid_o = shown_q != 0;

  always_ff @(posedge clk_i) begin
    shown_q <= clear_i ? '0 : shown_q + passed - 6'(pop_i);
  end

endmodule
