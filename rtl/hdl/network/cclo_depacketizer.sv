// Takes packets from the network, a beat a cycle, and sends their data to memory or to the kernel.
//
// Packets of different sessions may interleave. An eager message that finds no enqueued buffer
// stalls everything behind it, and one that is longer than its buffer overruns it.
module cclo_depacketizer
  import cclo_pkg::*;
(
  input  logic           clk_i,
  input  logic           rst_ni,
  input  logic           clear_i,
  input  logic           is_started_i,

  input  header_t        s_rx_header_i,  // the beat, if it is a message's first
  input  logic           s_rx_tvalid_i,
  output logic           s_rx_tready_o,
  /* verilator lint_off UNUSEDSIGNAL */  // it looks at only some fields of these
  input  burst_t         s_rx_tuser_i,
  input  entry_t         buffer_i,
  /* verilator lint_on UNUSEDSIGNAL */
  output exchange_read_t buffer_read_o,

  input  logic           enqueued_valid_i,
  input  buffer_t        enqueued_i,
  output logic           enqueued_pop_o,

  // Memory and the kernel share all but the handshake, and the data is that of s_rx.
  output keep_t          m_tkeep_o,
  output logic           m_tlast_o,
  output burst_t         m_tuser_o,
  output logic [7:0]     m_tdest_o,
  output logic           m_memory_tvalid_o,
  input  logic           m_memory_tready_i,
  output logic           m_kernel_tvalid_o,
  input  logic           m_kernel_tready_i,
  input  logic           kernel_is_free_i,
  output logic           holds_kernel_o,
  input  logic           taken_i,
  input  logic           refused_i,
  input  logic           acknowledged_i,

  output logic           landed_valid_o,
  output rx_message_t    landed_o,
  input  logic           landed_pop_i,

  output header_t        m_notification_tdata_o,
  output logic           m_notification_tuser_o,  // the write before it failed
  output logic           m_notification_tvalid_o,
  input  logic [3:0]     notification_room_i,
  output logic [3:0]     notifications_shown_o,

  output logic           lacks_rx_buffer_o,
  output logic           is_active_o
);

  typedef logic [$clog2(Sessions)-1:0] session_t;

  typedef enum logic [2:0] {
    Dropped,  // the rest of a message whose start a reset dropped
    Written,
    Buffered,
    Streamed,
    Notified
  } route_e;

  typedef struct packed {
    route_e  route;
    logic    has_header;
    header_t header;
    burst_t  burst;       // its data, without the header
  } packet_t;

  // What is known of the message that each session is in the middle of. A message that its sender
  // broke off leaves its buffer with the session.
  header_t             headers_q[Sessions];
  buffer_t             buffers_q[Sessions];
  address_t            next_addresses_q[Sessions];
  logic [Sessions-1:0] is_open_q, has_buffer_q, failed_q;

  // ---- Look at the packet that waits

  session_t session;
  packet_t  packet_d, packet_q, packet;
  header_t  header;
  route_e   route;
  buffer_t  buffer;
  address_t address;
  logic     opens, needs_buffer;

  assign session = session_t'(s_rx_tuser_i.session);
  assign opens   = s_rx_tuser_i.first && !s_rx_tuser_i.is_write;

  always_comb begin
    header         = opens ? s_rx_header_i : headers_q[session];
    header.session = s_rx_tuser_i.session;
  end

  always_comb begin
    if (s_rx_tuser_i.is_write) route = Written;
    else if (!opens && !is_open_q[session]) route = Dropped;
    else if (header.kind != KindEager) route = Notified;
    else if (header.stream != 0) route = Streamed;
    else route = Buffered;
  end

  assign needs_buffer  = route == Buffered && !has_buffer_q[session];
  assign buffer        = needs_buffer ? enqueued_i : buffers_q[session];
  assign buffer_read_o = '{enable: s_rx_tvalid_i && opens, offset: rx_entry(buffer)};
  assign address       = opens ? buffer_i[RxAddress+:2] : next_addresses_q[session];

  assign packet_d = '{
      route: route,
      has_header: opens,
      header: header,
      burst: '{
          address: route == Written ? s_rx_tuser_i.address : address,
          bytes: s_rx_tuser_i.bytes - (opens ? 16'(BeatBytes) : '0),
          session: s_rx_tuser_i.session,
          buffer: 16'(buffer),
          host: route == Written && s_rx_tuser_i.host,
          first: s_rx_tuser_i.first,
          last: s_rx_tuser_i.last,
          is_write: s_rx_tuser_i.is_write,
          from_network: 1'b1,
          default: '0
      }
  };

  // ---- Start it, once all that it needs is there

  logic [5:0] landing_q;    // messages that have a place in the queue of landed ones
  logic [3:0] notifying_q;  // notifications that the firmware cannot see yet
  logic [4:0] unacknowledged;
  logic       memory_has_room, may_start, starts, is_busy, has_ended_q;

  cclo_write_tracker i_writes (
    .clk_i, .rst_ni, .clear_i, .taken_i, .acknowledged_i,
    .ended_i    (has_ended_q && packet_q.route inside {Written, Buffered}),
    .has_room_o (memory_has_room),
    .remaining_o(unacknowledged)
  );

  assign may_start = is_started_i && s_rx_tvalid_i && !is_busy && memory_has_room &&
                     landing_q < 6'(EnqueuedDepth);
  assign lacks_rx_buffer_o = may_start && needs_buffer && !enqueued_valid_i;
  assign starts = may_start && !lacks_rx_buffer_o &&
                  (route != Notified || notifying_q < notification_room_i) &&
                  (route != Streamed || kernel_is_free_i);
  assign enqueued_pop_o = starts && needs_buffer;

  always_ff @(posedge clk_i) begin
    if (starts) begin
      packet_q <= packet_d;
      if (opens) headers_q[session] <= header;
      if (route != Written && route != Dropped) is_open_q[session] <= !s_rx_tuser_i.last;
      if (route == Buffered) begin
        buffers_q[session]        <= buffer;
        has_buffer_q[session]     <= !s_rx_tuser_i.last;
        next_addresses_q[session] <= address + address_t'(packet_d.burst.bytes);
      end
    end
    if (clear_i) begin
      is_open_q    <= '0;
      has_buffer_q <= '0;
    end
  end

  // ---- Pass its beats on

  logic is_first_beat, has_data, moves;

  assign packet = is_busy ? packet_q : packet_d;
  assign has_data = (starts || is_busy) && s_rx_tvalid_i && !(is_first_beat && packet.has_header);
  assign m_memory_tvalid_o = has_data && packet.route inside {Written, Buffered};
  assign m_kernel_tvalid_o = has_data && packet.route == Streamed;
  assign holds_kernel_o = is_busy && packet_q.route == Streamed;
  assign m_tuser_o = packet.burst;
  assign m_tdest_o = 8'(packet.header.stream - RemoteStreamBase);
  assign s_rx_tready_o = (starts || is_busy) && (!m_memory_tvalid_o || m_memory_tready_i) &&
                         (!m_kernel_tvalid_o || m_kernel_tready_i);
  assign moves = s_rx_tvalid_i && s_rx_tready_o;

  cclo_burst_counter i_burst (
    .clk_i, .clear_i,
    .start_i(starts),
    .bytes_i(s_rx_tuser_i.bytes),
    .moves_i(moves),
    .busy_o (is_busy),
    .first_o(is_first_beat),
    .last_o (m_tlast_o),
    .keep_o (m_tkeep_o)
  );

  // ---- End it, in the cycle after its last beat, when memory says whether it refuses it

  session_t    ended_session;
  rx_message_t landing;
  logic [5:0]  notifications_passed;
  logic        failed, closes;

  assign ended_session = session_t'(packet_q.burst.session);
  assign failed        = failed_q[ended_session] || refused_i;
  assign closes        = packet_q.burst.last && !(packet_q.route inside {Written, Dropped});

  assign landing = '{
      key: '{
          number: packet_q.header.number,
          tag: packet_q.header.tag,
          source: packet_q.header.source,
          session: word_t'(packet_q.header.session)
      },
      bytes: packet_q.header.count,
      buffer: buffer_t'(packet_q.burst.buffer),
      failed: failed
  };

  cclo_fenced_fifo #(.item_t(rx_message_t), .Depth(EnqueuedDepth)) i_landed (
    .clk_i, .clear_i, .acknowledged_i,
    .remaining_i(unacknowledged),
    .push_i     (has_ended_q && closes && packet_q.route == Buffered),
    .item_i     (landing),
    .valid_o    (landed_valid_o),
    .front_o    (landed_o),
    .pop_i      (landed_pop_i)
  );

  assign m_notification_tdata_o  = packet_q.header;
  assign m_notification_tuser_o  = failed;
  assign m_notification_tvalid_o = has_ended_q && packet_q.route == Notified;

  // A done message must not pass the write that it follows.
  cclo_fence i_notifications (
    .clk_i, .clear_i, .acknowledged_i,
    .remaining_i(unacknowledged),
    .item_i     (m_notification_tvalid_o),
    .waits_i    (packet_q.header.kind == KindDone),
    .passed_o   (notifications_passed)
  );

  assign notifications_shown_o = 4'(notifications_passed);
  assign is_active_o = starts || is_busy || has_ended_q || acknowledged_i;

  always_ff @(posedge clk_i) begin
    has_ended_q <= moves && m_tlast_o;
    if (has_ended_q) failed_q[ended_session] <= failed && !closes;
    landing_q <= landing_q + 6'(starts && route == Buffered && s_rx_tuser_i.last) -
                 6'(landed_pop_i);
    notifying_q <= 4'(6'(notifying_q) + 6'(starts && route == Notified) - notifications_passed);
    if (clear_i) begin
      has_ended_q <= 1'b0;
      failed_q    <= '0;
      landing_q   <= '0;
      notifying_q <= '0;
    end
  end

endmodule
