// Widens 16 float16 to float32, with no register. The output is zero unless enabled.
//
// Every number is kept exactly. A NaN becomes quiet, and keeps its sign and its payload.
module cclo_to_float32 (
  input  logic         enable_i,
  input  logic [255:0] halves_i,
  output logic [511:0] floats_o
);

  localparam logic [7:0] BiasDifference = 127 - 15;

  // The magnitude of a subnormal float16 that is not zero, which is normal as a float32.
  function automatic logic [30:0] normalise(logic [9:0] fraction);
    logic [10:0] significand = {1'b0, fraction};
    logic [7:0]  exponent = BiasDifference + 1;

    for (int unsigned step = 8; step > 0; step = step / 2) begin
      if (significand >> (11 - step) == '0) begin
        significand = significand << step;
        exponent = exponent - 8'(step);
      end
    end
    return {exponent, significand[9:0], 13'b0};
  endfunction

  function automatic logic [31:0] widen(logic [15:0] value);
    /*verilator no_inline_task*/
    logic       sign = value[15];
    logic [4:0] exponent = value[14:10];
    logic [9:0] fraction = value[9:0];

    if (exponent == '1) return {sign, 8'hFF, fraction != '0, fraction[8:0], 13'b0};
    if (exponent != '0) return {sign, 8'(exponent) + BiasDifference, fraction, 13'b0};
    if (fraction != '0) return {sign, normalise(fraction)};
    return {sign, 31'b0};
  endfunction

  always_comb begin
    floats_o = '0;
    if (enable_i) begin
      for (int unsigned lane = 0; lane < 16; lane++) begin
        floats_o[lane*32+:32] = widen(halves_i[lane*16+:16]);
      end
    end
  end

endmodule
