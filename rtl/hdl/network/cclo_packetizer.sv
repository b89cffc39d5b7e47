// Turns results into messages, and keeps the outbound sequence numbers.
//
// An eager job is cut at the peer's largest segment. Each message takes whole beats, so a cut
// within a beat loses the rest of that beat. A rendezvous job is one write and a done message. The
// firmware's address messages go first between messages.
module cclo_packetizer
  import cclo_pkg::*;
(
  input  logic            clk_i,
  input  logic            clear_i,
  input  logic            numbers_writes_i,  // the erratum rendezvous-advances-sequence

  input  logic            push_i,
  input  send_job_t       job_i,

  input  header_t         s_offer_tdata_i,
  input  logic            s_offer_tvalid_i,
  output logic            s_offer_tready_o,

  output beats_t          room_o,
  input  logic            claim_i,
  input  beats_t          claim_beats_i,
  input  beat_t           s_result_tdata_i,
  input  logic            s_result_tlast_i,
  input  logic            s_result_tvalid_i,

  input  word_t           tx_room_i,
  output beat_t           m_tx_tdata_o,
  output keep_t           m_tx_tkeep_o,
  output logic            m_tx_tlast_o,
  output tx_user_t        m_tx_tuser_o,
  output logic            m_tx_tvalid_o,
  input  logic            m_tx_tready_i,

  output exchange_read_t  outbound_read_o,
  input  word_t           outbound_i,
  output exchange_write_t outbound_o,

  output logic            status_valid_o,    // it has no errors to give
  input  logic            status_pop_i,
  output logic            has_job_o,
  output logic            lacks_tx_room_o,
  output logic            is_active_o
);

  typedef enum logic [2:0] {
    Nothing,
    Rest,     // of the message under way
    Done,
    Offer,
    Segment
  } next_e;

  send_job_t job;
  next_e     next;
  header_t   message;
  tx_user_t  burst_d, burst_q;
  word_t     begun_bytes_q, begun_bytes_d;  // of the job, in messages that have begun
  word_t     unsent_bytes_q, unsent_bytes;  // of the message
  word_t     message_bytes, header_bytes, data_bytes, numbers;
  beats_t    shown;
  beat_t     data;
  logic      has_data, has_room, starts, is_busy, is_first_beat, is_header, moves, burst_ends;
  logic      ends_job_d, ends_job_q, job_ends, job_ended_q, unused_full;
  logic [$clog2(CommandDepth):0] statuses_q;

  cclo_fifo #(.item_t(send_job_t), .Depth(CommandDepth)) i_jobs (
    .clk_i, .clear_i, .push_i,
    .item_i (job_i),
    .full_o (unused_full),
    .valid_o(has_job_o),
    .front_o(job),
    .pop_i  (job_ends)
  );

  cclo_burst_buffer #(.Depth(ResultBeats)) i_data (
    .clk_i, .clear_i, .room_o, .claim_i, .claim_beats_i,
    .shown_o   (shown),
    .free_i    (burst_ends),
    .s_tdata_i (s_result_tdata_i),
    .s_tlast_i (s_result_tlast_i),
    .s_tvalid_i(s_result_tvalid_i),
    .m_tdata_o (data),
    .m_tready_i(moves && !is_header)
  );

  // ---- Choose the next burst

  always_comb begin
    if (is_busy) next = Nothing;
    else if (unsent_bytes_q != 0) next = Rest;
    else if (burst_q.header.kind == KindWrite) next = Done;
    else if (s_offer_tvalid_i) next = Offer;
    else if (has_job_o) next = Segment;
    else next = Nothing;
  end

  always_comb begin
    message = burst_q.header;
    if (next == Done) message.kind = KindDone;
    if (next == Offer) message = s_offer_tdata_i;
    if (next == Segment) begin
      message        = job.header;
      message.number = outbound_i;
      if (job.header.kind == KindEager) begin
        message.count = least(job.header.count - begun_bytes_q, job.segment_bytes);
      end
    end
  end

  assign message_bytes = message.kind inside {KindEager, KindWrite} ? message.count : '0;
  assign unsent_bytes  = next == Rest ? unsent_bytes_q : message_bytes;
  assign header_bytes  = next != Rest && message.kind != KindWrite ? BeatBytes : '0;
  assign data_bytes    = least(unsent_bytes, BurstBytes - header_bytes);
  assign begun_bytes_d = next == Segment ? begun_bytes_q + message.count : begun_bytes_q;
  assign ends_job_d    = burst_d.burst.last && message.kind inside {KindEager, KindDone} &&
                         begun_bytes_d == job.header.count;

  assign burst_d = '{
      counter: job.counter,
      header: message,
      burst: '{
          address: message.address + address_t'(word_t'(message_bytes - unsent_bytes)),
          bytes: 16'(header_bytes + data_bytes),
          session: message.session,
          move: job.move,
          host: message.host[0],
          first: next != Rest,
          last: data_bytes == unsent_bytes,
          is_write: message.kind == KindWrite,
          default: '0
      }
  };

  assign has_data         = next != Nothing && shown >= beats_in(16'(data_bytes));
  assign has_room         = header_bytes + data_bytes <= tx_room_i;
  assign starts           = has_data && has_room;
  assign lacks_tx_room_o  = has_data && !has_room;
  assign s_offer_tready_o = starts && next == Offer;

  // ---- Number it. Messages to a kernel's stream take no number.

  always_comb begin
    numbers = '0;
    if (starts && next == Segment) begin
      if (message.kind == KindEager) numbers = word_t'(message.stream == 0);
      else if (numbers_writes_i) begin
        numbers = (message.count - 1) / (job.segment_bytes == 0 ? 1 : job.segment_bytes) + 1;
      end
    end
  end

  assign outbound_read_o = '{enable: has_job_o, offset: offset_t'(job.counter)};
  assign outbound_o = word_write(numbers != 0, offset_t'(job.counter), outbound_i + numbers, '0);

  // ---- Send it

  assign m_tx_tuser_o  = is_busy ? burst_q : burst_d;
  assign m_tx_tvalid_o = starts || is_busy;
  assign is_header     = is_first_beat && m_tx_tuser_o.burst.first && !m_tx_tuser_o.burst.is_write;
  assign m_tx_tdata_o  = is_header ? beat_t'(m_tx_tuser_o.header) : data;
  assign moves         = m_tx_tvalid_o && m_tx_tready_i;
  assign burst_ends    = moves && m_tx_tlast_o;
  assign job_ends      = burst_ends && (is_busy ? ends_job_q : ends_job_d);

  cclo_burst_counter i_burst (
    .clk_i, .clear_i,
    .start_i(starts),
    .bytes_i(m_tx_tuser_o.burst.bytes),
    .moves_i(moves),
    .busy_o (is_busy),
    .first_o(is_first_beat),
    .last_o (m_tx_tlast_o),
    .keep_o (m_tx_tkeep_o)
  );

  assign status_valid_o = statuses_q != 0;
  assign is_active_o    = m_tx_tvalid_o || job_ended_q;

  always_ff @(posedge clk_i) begin
    if (starts) begin
      burst_q        <= burst_d;
      ends_job_q     <= ends_job_d;
      begun_bytes_q  <= begun_bytes_d;
      unsent_bytes_q <= unsent_bytes - data_bytes;
    end
    if (job_ends) begun_bytes_q <= '0;
    job_ended_q <= job_ends;
    statuses_q  <= statuses_q + $bits(statuses_q)'(job_ended_q) - $bits(statuses_q)'(status_pop_i);
    if (clear_i) begin
      burst_q.header.kind <= KindEager;
      begun_bytes_q       <= '0;
      unsent_bytes_q      <= '0;
      job_ended_q         <= 1'b0;
      statuses_q          <= '0;
    end
  end

endmodule
