// Narrows 16 float32 to float16, with no register. The output is zero unless enabled.
//
// It rounds to nearest, ties to even, and keeps subnormals. A NaN becomes quiet, and keeps its sign
// and the top of its payload.
module cclo_to_float16 (
  input  logic         enable_i,
  input  logic [511:0] floats_i,
  output logic [255:0] halves_o
);

  // Exponent fields of float32.
  localparam logic [7:0] Special = 255;
  localparam logic [7:0] Overflows = 127 + 16;
  localparam logic [7:0] LeastNormal = 127 - 14;

  localparam logic [14:0] Infinity = 15'h7C00;
  localparam logic [14:0] QuietNan = 15'h7E00;

  function automatic logic [14:0] round(logic [7:0] exponent, logic [22:0] fraction);
    logic        is_normal = exponent >= LeastNormal;
    logic [7:0]  distance = is_normal ? '0 : LeastNormal - exponent;
    logic [4:0]  scale = is_normal ? 5'(exponent - LeastNormal) : '0;
    logic [23:0] significand = {1'b1, fraction};
    logic [23:0] kept = significand >> distance;
    logic        is_sticky = (kept[11:0] != '0) | ((kept << distance) != significand);
    logic        rounds_up = kept[12] & (kept[13] | is_sticky);

    // The leading one, which a subnormal lacks, carries into the exponent. So may the rounding.
    return {scale, 10'b0} + 15'(kept[23:13]) + 15'(rounds_up);
  endfunction

  function automatic logic [15:0] narrow(logic [31:0] value);
    /*verilator no_inline_task*/
    logic        sign = value[31];
    logic [7:0]  exponent = value[30:23];
    logic [22:0] fraction = value[22:0];

    if (exponent == Special && fraction != '0) return {sign, QuietNan | 15'(fraction[22:13])};
    if (exponent >= Overflows) return {sign, Infinity};
    return {sign, round(exponent, fraction)};
  endfunction

  always_comb begin
    halves_o = '0;
    if (enable_i) begin
      for (int unsigned lane = 0; lane < 16; lane++) begin
        halves_o[lane*16+:16] = narrow(floats_i[lane*32+:32]);
      end
    end
  end

endmodule
