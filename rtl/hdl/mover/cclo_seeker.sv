// Finds the messages of a receive, one after another, until it has all the bytes. For each it
// advances the inbound sequence number, claims the rx buffer, and has reader 1 fetch it.
module cclo_seeker
  import cclo_pkg::*;
(
  input  logic            clk_i,
  input  logic            clear_i,

  input  logic            start_i,
  input  word_t           bytes_i,
  input  logic            has_room_i,  // for a claim and a read job
  output logic            is_seeking_o,
  output logic            is_active_o,

  output match_t          wanted_o,
  output logic            looks_o,
  input  logic            found_i,
  output logic            takes_o,
  output read_job_t       read_o,
  output claim_t          claim_o,

  output exchange_read_t  source_read_o,
  output exchange_read_t  buffer_read_o,
  output exchange_write_t inbound_o,
  /* verilator lint_off UNUSEDSIGNAL */  // it looks at only some fields of these
  input  entry_t          source_i,
  input  entry_t          buffer_i,
  input  move_t           move_i,
  input  rx_message_t     message_i
  /* verilator lint_on UNUSEDSIGNAL */
);

  word_t   unreceived_q, taken_bytes;
  offset_t source;
  logic    is_last, is_waiting, unused_ending;

  cclo_timer i_timer (
    .clk_i, .clear_i,
    .start_i (start_i || (takes_o && !is_last)),
    .cycles_i(4'(SeekCycles)),
    .busy_o  (is_waiting),
    .ending_o(unused_ending)
  );

  assign source        = rank_entry(move_i.comm, move_i.source_rank);
  assign source_read_o = '{enable: is_seeking_o, offset: source};
  assign buffer_read_o = '{enable: takes_o, offset: rx_entry(message_i.buffer)};

  assign wanted_o = '{
      number: source_i[RankInbound],
      tag: move_i.source_tag,
      source: move_i.source_rank,
      session: source_i[RankSession]
  };

  assign is_seeking_o = unreceived_q != 0;
  assign looks_o      = is_seeking_o && !is_waiting && has_room_i;
  assign takes_o      = looks_o && found_i;
  assign is_active_o  = is_waiting || takes_o;
  assign taken_bytes  = least(message_i.bytes, unreceived_q);
  assign is_last      = taken_bytes == unreceived_q;

  assign claim_o = '{buffer: message_i.buffer, ends_move: is_last};
  assign read_o = '{
      address: buffer_i[RxAddress+:2],
      bytes: taken_bytes,
      errors: message_i.bytes > unreceived_q ? UnexpectedLength :
              message_i.failed ? BadAddress : '0,
      move: move_i.id,
      host: move_i.op1.host,
      ends_move: is_last
  };
  assign inbound_o =
      word_write(takes_o, source + 4 * offset_t'(RankInbound), wanted_o.number + 1, claim_o.buffer);

  always_ff @(posedge clk_i) begin
    if (clear_i) unreceived_q <= '0;
    else if (start_i) unreceived_q <= bytes_i;
    else if (takes_o) unreceived_q <= unreceived_q - taken_bytes;
  end

endmodule
