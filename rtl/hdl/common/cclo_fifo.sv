// A queue of jobs or statuses. A push shows, and a pop frees its place, in the next cycle.
module cclo_fifo #(
  parameter type         item_t = logic,
  parameter int unsigned Depth  = 16
) (
  input  logic  clk_i,
  input  logic  clear_i,
  input  logic  push_i,
  input  item_t item_i,
  output logic  full_o,
  output logic  valid_o,
  output item_t front_o,
  input  logic  pop_i
);

  localparam int unsigned IndexBits = $clog2(Depth);

  if (Depth != 1 << IndexBits) begin : gen_bad_depth
    $error("Depth must be a power of two");
  end

  item_t              items_q[Depth];
  logic [IndexBits:0] head_q, tail_q;

  assign full_o  = tail_q - head_q == (IndexBits + 1)'(Depth);
  assign valid_o = tail_q != head_q;
  assign front_o = items_q[head_q[IndexBits-1:0]];

  always_ff @(posedge clk_i) begin
    if (push_i) begin
      items_q[tail_q[IndexBits-1:0]] <= item_i;
      tail_q <= tail_q + 1;
    end
    if (pop_i) head_q <= head_q + 1;
    if (clear_i) begin
      head_q <= '0;
      tail_q <= '0;
    end
  end

endmodule
