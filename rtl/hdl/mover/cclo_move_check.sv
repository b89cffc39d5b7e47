// Reads a move's arithmetic configuration, and refuses a move that the data plane cannot run.
module cclo_move_check
  import cclo_pkg::*;
(
  /* verilator lint_off UNUSEDSIGNAL */  // it looks at only some fields of these
  input  move_t      move_i,
  input  entry_t     target_i,          // the target rank's entry
  /* verilator lint_on UNUSEDSIGNAL */
  input  entry_t     arith_i,
  input  word_t      alu_id_i,          // of the move's function
  input  word_t      sessions_i,
  input  word_t      exchange_bytes_i,
  output word_t      plain_bytes_o,
  output word_t      compressed_bytes_o,
  output logic       on_compressed_o,
  output word_t      errors_o
);

  localparam word_t AluIds = 10;

  typedef struct packed {
    word_t on_compressed;
    word_t function_count;
    word_t decompressor;
    word_t compressor;
    word_t ratio_log2;
    word_t compressed_bytes;
    word_t plain_bytes;
  } arithmetic_t;

  arithmetic_t arith;
  offset_t     target;
  logic has_op0, has_op1, reduces, is_sent;
  logic has_bad_modes, has_element_size, uses_compressed, can_compress, is_too_large;
  logic has_function, has_session, has_segments;

  assign arith   = arith_i;
  assign target  = rank_entry(move_i.comm, move_i.target_rank);
  assign has_op0 = move_i.op0.mode != ModeNone;
  assign has_op1 = move_i.op1.mode != ModeNone;
  assign reduces = has_op0 && has_op1;
  assign is_sent = move_i.remote && move_i.result.mode != ModeNone;

  assign plain_bytes_o      = arith.plain_bytes;
  assign compressed_bytes_o = arith.compressed_bytes;
  assign on_compressed_o    = reduces && arith.on_compressed != 0;

  assign has_bad_modes = move_i.op0.mode == ModeReceive || move_i.op1.mode == ModeStream ||
                         move_i.result.mode == ModeReceive ||
                         (!has_op0 && !has_op1 && move_i.count != 0);
  assign has_element_size = arith.plain_bytes inside {1, 2, 4, 8};
  assign uses_compressed = (has_op0 && move_i.op0.compressed) ||
                           (has_op1 && move_i.op1.compressed) ||
                           move_i.result.compressed || on_compressed_o;
  assign can_compress = arith.compressed_bytes == arith.plain_bytes ||
                        (arith.plain_bytes == 4 && arith.compressed_bytes == 2 &&
                         arith.ratio_log2 == 0 && arith.compressor == 0 && arith.decompressor == 1);
  assign is_too_large = 36'(move_i.count) * 36'(arith.plain_bytes[3:0]) > 36'hFFFF_FFFF;
  assign has_function = move_i.func < arith.function_count && alu_id_i < AluIds;
  assign has_session = target[1:0] == 0 &&
                       target + offset_t'(RankEntryBytes) <= offset_t'(exchange_bytes_i) &&
                       target_i[RankSession] < sessions_i;
  assign has_segments = move_i.rendezvous || target_i[RankSegmentBytes] != 0;

  always_comb begin
    if (has_bad_modes) errors_o = BadConfiguration;
    else if (move_i.count == 0) errors_o = '0;
    else if (!has_element_size) errors_o = BadArithmetic;
    else if (uses_compressed && !can_compress) errors_o = BadCompression;
    else if (is_too_large) errors_o = BadSize;
    else if (reduces && !has_function) errors_o = BadArithmetic;
    else if (is_sent && !(has_session && has_segments)) errors_o = BadConfiguration;
    else errors_o = '0;
  end

endmodule
