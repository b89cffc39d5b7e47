// Turns each move into jobs for the other units. It takes no other move while a receive seeks.
module cclo_decoder
  import cclo_pkg::*;
(
  input  logic                       clk_i,
  input  logic                       clear_i,
  input  word_t                      sessions_i,
  input  word_t                      exchange_bytes_i,

  input  move_t                      s_move_tdata_i,
  input  logic                       s_move_tvalid_i,
  output logic                       s_move_tready_o,

  // Each queue but reader 1's has at most one job a move, so room for the retirer is room for all.
  input  logic                       retirer_is_full_i,
  input  logic                       reader1_is_full_i,
  input  logic                       claims_are_full_i,
  output logic                       decodes_o,  // and the retirer gets its job
  output logic [StatusSources-1:0]   pushes_o,   // which units get theirs
  output logic                       pushes_lane_o,
  output read_job_t [1:0]            read_jobs_o,
  output lane_job_t                  lane_job_o,
  output write_job_t                 write_job_o,
  output send_job_t                  send_job_o,
  output retire_job_t                retire_job_o,

  output match_t                     wanted_o,
  output logic                       looks_o,
  input  logic                       found_i,
  input  rx_message_t                message_i,
  output logic                       takes_o,
  output claim_t                     claim_o,

  output exchange_read_t [5:0]       exchange_read_o,
  /* verilator lint_off UNUSEDSIGNAL */  // some ports give more words than it needs
  input  entry_t [5:0]               exchange_words_i,
  /* verilator lint_on UNUSEDSIGNAL */
  output exchange_write_t            inbound_o,

  output address_t [2:0]             addresses_o,
  output logic                       is_seeking_o,
  output logic                       is_active_o
);

  // Its ports to exchange memory, and the ends of a move.
  localparam int unsigned Arith = 0, AluId = 1, Comm = 2, Target = 3, Source = 4, Buffer = 5;
  localparam int unsigned Op0 = 0, Op1 = 1, Result = 2;
  localparam int unsigned ArithAluIds = 28;  // where they begin in an arithmetic configuration

  move_t          move_q;
  logic           has_move_q;
  logic           fetches, is_decoding, unused_ending, seeker_is_active;
  word_t          errors, plain_bytes, compressed_bytes;
  logic           on_compressed, runs, is_sent, receives, has_op0, has_op1, reduces;
  size_t          alu_size;
  operand_t [2:0] operands;
  word_t [2:0]    element_bytes, bytes;
  offset_t        target;
  read_job_t      received;

  function automatic size_t size_of(word_t of_element);
    return {of_element >= 4, of_element == 2 || of_element == 8};
  endfunction

  // ---- Take a move, and let the time pass that decoding it takes

  assign s_move_tready_o = !has_move_q && !is_seeking_o;
  assign fetches         = s_move_tvalid_i && s_move_tready_o;
  assign decodes_o       = has_move_q && !is_decoding && !retirer_is_full_i && !reader1_is_full_i;
  assign is_active_o     = fetches || is_decoding || decodes_o || seeker_is_active;

  cclo_timer i_timer (
    .clk_i, .clear_i,
    .start_i (fetches),
    .cycles_i(4'(DecodeCycles)),
    .busy_o  (is_decoding),
    .ending_o(unused_ending)
  );

  always_ff @(posedge clk_i) begin
    if (fetches) move_q <= s_move_tdata_i;
    has_move_q <= !clear_i && (fetches || (has_move_q && !decodes_o));
  end

  // ---- Check it, and find its addresses

  assign target = rank_entry(move_q.comm, move_q.target_rank);
  assign exchange_read_o[Arith] = '{enable: decodes_o, offset: offset_t'(move_q.arith)};
  assign exchange_read_o[AluId] = '{
      enable: decodes_o,
      offset: offset_t'(move_q.arith) + offset_t'(ArithAluIds) + 4 * offset_t'(move_q.func)
  };
  assign exchange_read_o[Comm] = '{enable: decodes_o, offset: offset_t'(move_q.comm)};
  assign exchange_read_o[Target] = '{enable: decodes_o, offset: target};

  cclo_move_check i_check (
    .sessions_i, .exchange_bytes_i,
    .move_i            (move_q),
    .target_i          (exchange_words_i[Target]),
    .arith_i           (exchange_words_i[Arith]),
    .alu_id_i          (exchange_words_i[AluId][0]),
    .plain_bytes_o     (plain_bytes),
    .compressed_bytes_o(compressed_bytes),
    .on_compressed_o   (on_compressed),
    .errors_o          (errors)
  );

  assign operands = {move_q.result, move_q.op1, move_q.op0};

  for (genvar i = 0; i < 3; i++) begin : gen_operands
    assign element_bytes[i] = operands[i].compressed ? compressed_bytes : plain_bytes;
    assign bytes[i]         = move_q.count * element_bytes[i];

    cclo_address_register i_address (
      .clk_i, .clear_i,
      .load_i          (decodes_o && errors == 0 && !(i == Result && move_q.remote)),
      .mode_i          (operands[i].mode),
      .address_i       (move_q.addresses[i]),
      .element_bytes_i (element_bytes[i]),
      .bytes_i         (bytes[i]),
      .start_o         (addresses_o[i]),
      .receive_i       (i == Op1 && takes_o),
      .buffer_address_i(received.address),
      .buffer_bytes_i  (received.bytes)
    );
  end

  // ---- Hand out the jobs

  assign runs     = decodes_o && errors == 0 && move_q.count != 0;
  assign is_sent  = move_q.remote && move_q.result.mode != ModeNone;
  assign receives = move_q.op1.mode == ModeReceive;
  assign has_op0  = move_q.op0.mode != ModeNone;
  assign has_op1  = move_q.op1.mode != ModeNone;
  assign reduces  = has_op0 && has_op1;

  assign pushes_lane_o            = runs;
  assign pushes_o[FromReader0]    = runs && is_in_memory(move_q.op0.mode);
  assign pushes_o[FromReader1]    = (runs && is_in_memory(move_q.op1.mode)) || takes_o;
  assign pushes_o[FromWriter]     = runs && !is_sent;
  assign pushes_o[FromPacketizer] = runs && is_sent;

  always_comb begin
    retire_job_o = '{errors: errors, awaits: pushes_o, releases: errors == 0 && receives};
    retire_job_o.awaits[FromReader1] |= runs && receives;
  end

  always_comb begin
    for (int i = Op0; i <= Op1; i++) begin
      read_jobs_o[i] = '{
          address: addresses_o[i],
          bytes: bytes[i],
          errors: '0,
          move: move_q.id,
          host: operands[i].host,
          ends_move: 1'b1
      };
    end
    if (is_seeking_o) read_jobs_o[Op1] = received;
  end

  assign alu_size = size_of(!reduces ? element_bytes[Result] :
                            on_compressed ? compressed_bytes : plain_bytes);
  assign lane_job_o = '{
      count: move_q.count,
      alu_id: exchange_words_i[AluId][0][3:0],
      op0_size: has_op0 ? size_of(element_bytes[Op0]) : alu_size,
      op1_size: has_op1 ? size_of(element_bytes[Op1]) : alu_size,
      alu_size: alu_size,
      result_size: size_of(element_bytes[Result]),
      has_op0: has_op0,
      has_op1: has_op1,
      from_kernel: move_q.op0.mode == ModeStream,
      is_sent: is_sent
  };

  assign write_job_o = '{
      address: addresses_o[Result],
      bytes: bytes[Result],
      move: move_q.id,
      stream: move_q.target_tag[7:0],
      host: move_q.result.host,
      to_memory: is_in_memory(move_q.result.mode),
      to_kernel: move_q.result.mode == ModeStream
  };

  assign send_job_o = '{
      header: '{
          address: move_q.addresses[Result],
          host: 8'(move_q.result.host),
          kind: move_q.rendezvous ? KindWrite : KindEager,
          session: exchange_words_i[Target][RankSession][15:0],
          stream: move_q.result.mode == ModeStream ? move_q.target_tag + RemoteStreamBase : '0,
          number: '0,
          source: exchange_words_i[Comm][CommLocalRank],
          tag: move_q.target_tag,
          count: bytes[Result]
      },
      segment_bytes: exchange_words_i[Target][RankSegmentBytes],
      counter: word_t'(target) + 4 * RankOutbound,
      move: move_q.id
  };

  cclo_seeker i_seeker (
    .clk_i, .clear_i, .is_seeking_o, .wanted_o, .looks_o, .found_i, .message_i, .takes_o, .claim_o,
    .inbound_o,
    .start_i      (runs && receives),
    .bytes_i      (bytes[Op1]),
    .move_i       (move_q),
    .has_room_i   (!reader1_is_full_i && !claims_are_full_i),
    .is_active_o  (seeker_is_active),
    .read_o       (received),
    .source_read_o(exchange_read_o[Source]),
    .source_i     (exchange_words_i[Source]),
    .buffer_read_o(exchange_read_o[Buffer]),
    .buffer_i     (exchange_words_i[Buffer])
  );

endmodule
