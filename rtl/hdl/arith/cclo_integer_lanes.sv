// The wrapping sum or the max of two beats of signed integers, lane by lane, one cycle later.
module cclo_integer_lanes #(
  parameter int unsigned Width = 32
) (
  input  logic         clk_i,
  input  logic         valid_i,
  input  logic         is_max_i,
  input  logic [511:0] op0_i,
  input  logic [511:0] op1_i,
  output logic [511:0] result_o
);

  localparam int unsigned Lanes = 512 / Width;

  if (Lanes * Width != 512) begin : gen_bad_width
    $error("cclo_integer_lanes: a beat must hold a whole number of lanes");
  end

  typedef logic signed [Width-1:0] integer_t;

  function automatic integer_t reduce(logic is_max, integer_t a, integer_t b);
    /*verilator no_inline_task*/
    if (is_max) return a > b ? a : b;
    return a + b;
  endfunction

  always_ff @(posedge clk_i) begin
    if (valid_i) begin
      for (int unsigned lane = 0; lane < Lanes; lane++) begin
        result_o[lane*Width+:Width] <=
            reduce(is_max_i, op0_i[lane*Width+:Width], op1_i[lane*Width+:Width]);
      end
    end
  end

endmodule
