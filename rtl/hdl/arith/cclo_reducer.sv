// The reduction unit: sum or max of two beats, in any of five types, bit-equal to model/alu/alu.h.
//
// A pipeline that never stalls: a beat given in cycle t is on the outputs in cycle t + 8. It takes
// a beat in every cycle, each with its own `alu_id_i`. An id that names nothing gives zeros.
// `result_o` means nothing while `valid_o` is low.
//
// All arithmetic is written in the first stage, where it simulates fastest. To reach a high clock
// rate, synthesis has to retime the later stages into it.
module cclo_reducer (
  input  logic         clk_i,
  input  logic         clear_i,   // drops every beat, also one given in this cycle
  input  logic         valid_i,
  input  logic [3:0]   alu_id_i,  // enum alu_id of core/registers.h
  input  logic [511:0] op0_i,
  input  logic [511:0] op1_i,
  output logic         valid_o,
  output logic [511:0] result_o
);

  localparam int unsigned Latency = 8;

  // The ids are the sums of these types, and then their maxes.
  localparam logic [3:0] Float32 = 0, Float64 = 1, Int32 = 2, Int64 = 3, Float16 = 4, Types = 5;

  logic is_max;
  logic [3:0] type_d, type_q;
  logic [511:0] float16_result, float32_result, float64_result, int32_result, int64_result;

  // Stage n holds the beat that was given n cycles ago. The lanes hold the data of stage 1.
  logic [Latency:1] valid_q;

  assign is_max = alu_id_i >= Types;
  assign type_d = is_max ? alu_id_i - Types : alu_id_i;

  cclo_float_lanes #(.ExponentBits(5), .FractionBits(10)) i_float16 (
    .clk_i,
    .valid_i (valid_i && type_d == Float16),
    .is_max_i(is_max),
    .op0_i,
    .op1_i,
    .result_o(float16_result)
  );

  cclo_float_lanes #(.ExponentBits(8), .FractionBits(23)) i_float32 (
    .clk_i,
    .valid_i (valid_i && type_d == Float32),
    .is_max_i(is_max),
    .op0_i,
    .op1_i,
    .result_o(float32_result)
  );

  cclo_float_lanes #(.ExponentBits(11), .FractionBits(52)) i_float64 (
    .clk_i,
    .valid_i (valid_i && type_d == Float64),
    .is_max_i(is_max),
    .op0_i,
    .op1_i,
    .result_o(float64_result)
  );

  cclo_integer_lanes #(.Width(32)) i_int32 (
    .clk_i,
    .valid_i (valid_i && type_d == Int32),
    .is_max_i(is_max),
    .op0_i,
    .op1_i,
    .result_o(int32_result)
  );

  cclo_integer_lanes #(.Width(64)) i_int64 (
    .clk_i,
    .valid_i (valid_i && type_d == Int64),
    .is_max_i(is_max),
    .op0_i,
    .op1_i,
    .result_o(int64_result)
  );

  always_ff @(posedge clk_i) begin
    valid_q <= clear_i ? '0 : {valid_q[Latency-1:1], valid_i};
    if (valid_i) type_q <= type_d;
  end

  for (genvar stage = 2; stage <= Latency; stage++) begin : gen_stage
    logic [511:0] result_q;

    if (stage == 2) begin : gen_select
      always_ff @(posedge clk_i) begin
        if (valid_q[1]) begin
          case (type_q)
            Float16: result_q <= float16_result;
            Float32: result_q <= float32_result;
            Float64: result_q <= float64_result;
            Int32:   result_q <= int32_result;
            Int64:   result_q <= int64_result;
            default: result_q <= '0;
          endcase
        end
      end
    end else begin : gen_delay
      always_ff @(posedge clk_i) begin
        if (valid_q[stage-1]) result_q <= gen_stage[stage-1].result_q;
      end
    end
  end

  assign valid_o  = valid_q[Latency];
  assign result_o = gen_stage[Latency].result_q;

endmodule
