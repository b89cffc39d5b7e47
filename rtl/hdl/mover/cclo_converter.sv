// Converts 16 elements a cycle between float32 and float16, or only delays them. Float16 lies in
// the low half of a beat.
module cclo_converter
  import cclo_pkg::*;
(
  input  logic  clk_i,
  input  logic  clear_i,
  input  logic  advance_i,
  input  size_t from_size_i,
  input  size_t to_size_i,
  input  logic  valid_i,
  input  beat_t data_i,
  output logic  valid_o,
  output beat_t data_o
);

  logic [ConvertCycles-1:0] valid_q;
  beat_t                    data_q[ConvertCycles];
  logic                     narrows, widens;
  logic [255:0]             halves;
  beat_t                    floats;

  assign narrows = valid_i && from_size_i > to_size_i;
  assign widens  = valid_i && from_size_i < to_size_i;

  cclo_to_float16 i_narrow (.enable_i(narrows), .floats_i(data_i), .halves_o(halves));
  cclo_to_float32 i_widen (.enable_i(widens), .halves_i(data_i[255:0]), .floats_o(floats));

  assign valid_o = valid_q[ConvertCycles-1];
  assign data_o  = data_q[ConvertCycles-1];

  always_ff @(posedge clk_i) begin
    if (advance_i) begin
      for (int stage = ConvertCycles - 1; stage > 0; stage--) begin
        if (valid_q[stage-1]) data_q[stage] <= data_q[stage-1];
      end
      if (valid_i) data_q[0] <= narrows ? beat_t'(halves) : widens ? floats : data_i;
      valid_q <= {valid_q[ConvertCycles-2:0], valid_i};
    end
    if (clear_i) valid_q <= '0;
  end

endmodule
