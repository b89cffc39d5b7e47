// The sum or the max of two beats of IEEE 754 numbers, lane by lane, one cycle later.
//
// Sums round to nearest, ties to even, and keep subnormals. A sum that is not a number is the
// positive quiet NaN with no payload. Max is `op0 > op1 ? op0 : op1`.
module cclo_float_lanes #(
  parameter int unsigned ExponentBits = 8,
  parameter int unsigned FractionBits = 23
) (
  input  logic         clk_i,
  input  logic         valid_i,
  input  logic         is_max_i,
  input  logic [511:0] op0_i,
  input  logic [511:0] op1_i,
  output logic [511:0] result_o
);

  localparam int unsigned Width = 1 + ExponentBits + FractionBits;
  localparam int unsigned Lanes = 512 / Width;
  localparam int unsigned GuardBits = 3;  // guard, round and sticky
  localparam int unsigned SumBits = 2 + FractionBits + GuardBits;  // with a carry and a hidden bit

  if (Lanes * Width != 512) begin : gen_bad_width
    $error("cclo_float_lanes: a beat must hold a whole number of lanes");
  end

  typedef logic [ExponentBits-1:0] exponent_t;
  typedef logic [SumBits-1:0] sum_t;

  // Exponent and fraction. Magnitudes that are numbers compare as integers do.
  typedef logic [Width-2:0] magnitude_t;

  typedef struct packed {
    logic       sign;
    magnitude_t magnitude;
  } float_t;

  localparam magnitude_t Infinity = {{ExponentBits{1'b1}}, FractionBits'(0)};
  localparam magnitude_t QuietBit = magnitude_t'(1) << (FractionBits - 1);

  function automatic logic is_normal(magnitude_t magnitude);
    return magnitude >> FractionBits != '0;
  endfunction

  // Subnormals have the scale of the least normal.
  function automatic exponent_t exponent_of(magnitude_t magnitude);
    return magnitude[FractionBits+:ExponentBits] | exponent_t'(!is_normal(magnitude));
  endfunction

  function automatic sum_t significand_of(magnitude_t magnitude);
    return {1'b0, is_normal(magnitude), magnitude[FractionBits-1:0], GuardBits'(0)};
  endfunction

  // The lowest bit remembers whether anything fell off.
  function automatic sum_t shift_sticky(sum_t value, exponent_t distance);
    sum_t kept = value >> distance;
    return kept | sum_t'((kept << distance) != value);
  endfunction

  // Normalises a sum that is not zero, as far as the exponent can fall, and rounds it.
  function automatic magnitude_t round(sum_t raw_sum, exponent_t raw_exponent);
    sum_t       sum = raw_sum;
    exponent_t  exponent = raw_exponent;
    logic       rounds_up;
    magnitude_t magnitude;

    for (int unsigned step = 1 << ($clog2(SumBits) - 1); step > 0; step = step / 2) begin
      if (sum >> (SumBits - step) == '0 && exponent >= exponent_t'(step)) begin
        sum = sum << step;
        exponent = exponent - exponent_t'(step);
      end
    end
    rounds_up = sum[GuardBits] & (sum[GuardBits+1] | (sum[GuardBits-1:0] != '0));

    // The leading one, which a subnormal lacks, carries into the exponent. So may the rounding.
    magnitude = {exponent, FractionBits'(0)} + magnitude_t'(sum[SumBits-1:GuardBits+1]);
    magnitude = magnitude + magnitude_t'(rounds_up);
    return magnitude > Infinity ? Infinity : magnitude;
  endfunction

  function automatic float_t add(float_t a, float_t b);
    float_t    major = a.magnitude >= b.magnitude ? a : b;
    float_t    minor = a.magnitude >= b.magnitude ? b : a;
    logic      subtracts = major.sign != minor.sign;
    exponent_t exponent = exponent_of(major.magnitude);
    exponent_t distance = exponent - exponent_of(minor.magnitude);
    sum_t      aligned = shift_sticky(significand_of(minor.magnitude), distance);
    sum_t      sum = significand_of(major.magnitude) + (subtracts ? -aligned : aligned);

    if (major.magnitude > Infinity || (minor.magnitude == Infinity && subtracts)) begin
      return {1'b0, Infinity | QuietBit};
    end
    if (major.magnitude == Infinity) return major;
    if (sum == '0) return {major.sign & minor.sign, magnitude_t'(0)};
    return {major.sign, round(sum, exponent)};
  endfunction

  // The number in two's complement, which keeps its order and makes both zeros equal.
  function automatic logic signed [Width-1:0] order_of(float_t value);
    return ({1'b0, value.magnitude} ^ {Width{value.sign}}) + Width'(value.sign);
  endfunction

  function automatic float_t max(float_t a, float_t b);
    logic are_numbers = a.magnitude <= Infinity && b.magnitude <= Infinity;
    return are_numbers && order_of(a) > order_of(b) ? a : b;
  endfunction

  // Not inlined, or each lane would get its own copy in the generated C++.
  function automatic float_t reduce(logic is_max, float_t a, float_t b);
    /*verilator no_inline_task*/
    if (is_max) return max(a, b);
    return add(a, b);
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
