// What the units of the data plane share. The structs that cross its ports have twins in C, whose
// first member is the last one here.
package cclo_pkg;

  localparam int unsigned BeatBytes = 64;
  localparam int unsigned HalfBits = 4 * BeatBytes;
  localparam int unsigned BurstBeats = 64;
  localparam int unsigned BurstBytes = BurstBeats * BeatBytes;

  // The C model has the same depths and delays, in model/dataplane/depths.h.
  localparam int unsigned CommandDepth = 16;
  localparam int unsigned EnqueuedDepth = 32;
  localparam int unsigned OperandBeats = 512;
  localparam int unsigned ResultBeats = 256;
  localparam int unsigned WritesInFlight = 16;
  localparam int unsigned BuffersPerMove = 64;
  localparam int unsigned DecodeCycles = 12;
  localparam int unsigned SeekCycles = 4;
  localparam int unsigned EnqueueCycles = 4;
  localparam int unsigned LandingCycles = 5;
  localparam int unsigned ConvertCycles = 3;

  localparam int unsigned RxBuffers = 512;
  localparam int unsigned Sessions = 1024;

  typedef logic [31:0] word_t;
  typedef logic [63:0] address_t;
  typedef logic [8*BeatBytes-1:0] beat_t;
  typedef logic [BeatBytes-1:0] keep_t;
  typedef logic [$clog2(BurstBeats):0] beats_t;  // of one burst
  typedef logic [$clog2(RxBuffers)-1:0] buffer_t;
  typedef logic [$clog2(RxBuffers):0] buffers_t;
  typedef logic [7:0] move_id_t;
  typedef logic [1:0] size_t;  // log2 of the bytes in an element

  // The bits of a move's status.
  localparam word_t BadAddress = 1 << 2;
  localparam word_t UnexpectedLength = 1 << 6;
  localparam word_t BadConfiguration = 1 << 8;
  localparam word_t BadSize = 1 << 18;
  localparam word_t BadArithmetic = 1 << 19;
  localparam word_t BadCompression = 1 << 22;

  // ---- Moves

  typedef enum logic [2:0] {
    ModeNone,
    ModeStream,     // op0 and the result only
    ModeImmediate,
    ModeReceive,    // op1 only
    ModeIncrement,  // where this operand of an earlier move ended
    ModeRepeat,     // where it started
    ModeStride      // so many elements from where it started
  } mode_e;

  typedef struct packed {
    logic [2:0] reserved;
    logic       compressed;
    logic       host;
    mode_e      mode;
  } operand_t;

  typedef struct packed {
    logic [23:0]    reserved;
    move_id_t       id;              // comes back with each burst of the move
    logic [5:0]     reserved_flags;
    logic           rendezvous;      // as a write to the result's address there
    logic           remote;          // the result goes to the target rank
    operand_t       result;
    operand_t       op1;
    operand_t       op0;
    word_t          target_tag;      // or the id of the stream that the result goes to
    word_t          target_rank;
    word_t          source_tag;
    word_t          source_rank;
    word_t          comm;            // offsets in exchange memory
    word_t          arith;
    word_t          func;
    word_t          count;
    address_t [2:0] addresses;       // of op0, op1 and the result; or their signed strides
  } move_t;

  // ---- Messages and bursts

  localparam logic [7:0] KindEager = 0;
  localparam logic [7:0] KindWrite = 1;
  localparam logic [7:0] KindDone = 3;
  localparam word_t RemoteStreamBase = 9;
  localparam word_t TagAny = '1;

  // The first half of a message's first beat. The other half is zeros.
  typedef struct packed {
    address_t    address;
    logic [7:0]  host;
    logic [7:0]  kind;
    logic [15:0] session;
    word_t       stream;
    word_t       number;
    word_t       source;
    word_t       tag;
    word_t       count;
  } header_t;

  // Goes with a read request, and in tuser with every beat of a burst or packet.
  typedef struct packed {
    logic [2:0]  reserved;
    logic        from_network;
    logic        is_write;      // a packet of an RDMA write, not of a send
    logic        last;          // of its operand, result or message
    logic        first;         // of its message
    logic        host;
    move_id_t    move;
    logic [15:0] buffer;        // the rx buffer that it fills
    logic [15:0] session;
    logic [15:0] bytes;
    address_t    address;
  } burst_t;

  typedef struct packed {
    word_t   counter;  // where the sequence number is in exchange memory
    burst_t  burst;
    header_t header;   // needed for a write, which has none on the wire
  } tx_user_t;

  // What a receive looks for.
  typedef struct packed {
    word_t number;
    word_t tag;
    word_t source;
    word_t session;
  } match_t;

  typedef struct packed {
    match_t  key;
    word_t   bytes;
    buffer_t buffer;
    logic    failed;
  } rx_message_t;

  // ---- Exchange memory. Each unit has ports of its own, as wide as a table's entry.

  typedef logic [62:0] offset_t;
  typedef word_t [6:0] entry_t;

  typedef struct packed {
    logic    enable;
    offset_t offset;
  } exchange_read_t;

  typedef struct packed {
    word_t       session;  // this and the buffer only tell whom the write concerns
    logic [15:0] buffer;
    logic [15:0] mask;     // a bit for each word that is written
    word_t       offset;
    entry_t      words;
  } exchange_write_t;

  localparam int unsigned ReadPorts = 9;
  localparam int unsigned WritePorts = 5;

  // The words of an rx buffer's entry, and its statuses.
  localparam int unsigned RxStatus = 0;
  localparam int unsigned RxAddress = 1;
  localparam int unsigned RxTag = 3;
  localparam int unsigned RxLength = 4;
  localparam int unsigned RxSource = 5;
  localparam int unsigned RxNumber = 6;
  localparam word_t RxIdle = 0;
  localparam word_t RxEnqueued = 1;
  localparam word_t RxReserved = 2;
  localparam word_t RxError = 4;

  // The words of a communicator, and of its entry for a rank.
  localparam int unsigned CommLocalRank = 1;
  localparam int unsigned RankInbound = 2;
  localparam int unsigned RankOutbound = 3;
  localparam int unsigned RankSession = 4;
  localparam int unsigned RankSegmentBytes = 5;
  localparam int unsigned RankEntryBytes = 24;

  // ---- Between the units

  typedef struct packed {
    address_t address;
    word_t    bytes;
    word_t    errors;     // to pass on in the status
    move_id_t move;
    logic     host;
    logic     ends_move;
  } read_job_t;

  typedef struct packed {
    word_t      count;
    logic [3:0] alu_id;
    size_t      op0_size;     // an operand that is not there has the ALU's size
    size_t      op1_size;
    size_t      alu_size;     // what both operands are converted to
    size_t      result_size;
    logic       has_op0;
    logic       has_op1;
    logic       from_kernel;
    logic       is_sent;
  } lane_job_t;

  typedef struct packed {
    address_t   address;
    word_t      bytes;
    move_id_t   move;
    logic [7:0] stream;
    logic       host;
    logic       to_memory;
    logic       to_kernel;  // with neither, the result is dropped
  } write_job_t;

  typedef struct packed {
    header_t  header;         // for the whole move
    word_t    segment_bytes;
    word_t    counter;
    move_id_t move;
  } send_job_t;

  // The units that give a move a status.
  localparam int unsigned FromReader0 = 0;
  localparam int unsigned FromReader1 = 1;
  localparam int unsigned FromWriter = 2;
  localparam int unsigned FromPacketizer = 3;
  localparam int unsigned StatusSources = 4;

  typedef struct packed {
    word_t                    errors;
    logic [StatusSources-1:0] awaits;
    logic                     releases;
  } retire_job_t;

  typedef struct packed {
    buffer_t buffer;
    logic    ends_move;
  } claim_t;

  // ---- For the simulator: when to clock the design, what to trace, and why it hangs

  typedef struct packed {
    logic [15:0]    buffer;             // for the eager message that begins to come in
    logic [4:0]     reserved;
    logic           lacks_rx_buffer;
    logic           has_moves;
    logic           has_sends;
    logic           claims_are_full;
    logic           is_seeking;
    logic           lacks_kernel_data;
    logic           lacks_tx_room;
    logic           is_started;
    logic           shows_message;      // from the next cycle, a receive can find another
    logic           decodes;            // a move, with the addresses below
    logic           is_active;          // if not, nothing changes until an input does
    match_t         wanted;             // while it is seeking
    address_t [2:0] addresses;
  } report_t;

  // ---- Functions

  function automatic word_t least(word_t a, word_t b);
    return a < b ? a : b;
  endfunction

  function automatic beats_t beats_in(logic [15:0] burst_bytes);
    return beats_t'((burst_bytes + 16'(BeatBytes - 1)) / 16'(BeatBytes));
  endfunction

  // The tkeep of a burst's last beat.
  function automatic keep_t last_keep(logic [15:0] burst_bytes);
    return {BeatBytes{1'b1}} >> (-burst_bytes % 16'(BeatBytes));
  endfunction

  // Whether this step of a job in the lane is the last of a burst.
  function automatic logic step_ends_burst(word_t step, word_t steps);
    return (step + 1) % BurstBeats == 0 || step + 1 == steps;
  endfunction

  function automatic logic is_in_memory(mode_e mode);
    return mode == ModeImmediate || mode >= ModeIncrement;
  endfunction

  function automatic offset_t rx_entry(buffer_t buffer);
    return 8 + 28 * offset_t'(buffer);
  endfunction

  function automatic offset_t rank_entry(word_t comm, word_t rank);
    return offset_t'(comm) + 8 + offset_t'(RankEntryBytes) * offset_t'(rank);
  endfunction

  // A write of one word. An offset that needs more than 32 bits lies beyond the memory anyway.
  function automatic exchange_write_t word_write(logic enable, offset_t offset, word_t value,
                                                 buffer_t buffer);
    return '{
        session: '0,
        buffer: 16'(buffer),
        mask: 16'(enable),
        offset: offset > offset_t'(32'hFFFF_FFFF) ? '1 : word_t'(offset),
        words: entry_t'(value)
    };
  endfunction

endpackage
