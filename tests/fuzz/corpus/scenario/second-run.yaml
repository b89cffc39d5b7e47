version: 2
title: An allreduce that is wrong only on the second run
cluster:
  ranks: 2
  revision: a0ba7ea
  enact: all
  rx_buffers: 2
  rx_buffer_bytes: 64
  max_eager_bytes: 64
  max_segment_bytes: 4M
runs:
  - name: on fresh cards
    calls: &program
      - barrier
      - {op: allreduce, count: 512, dtype: int32, placement: host, input: index}
    expect: &right
      status: ok
      errata: [config-count-not-written, return-code-ignored]
      wrong: 0
      state:
        - {rank: 0, peer: 1, inbound: 64, outbound: 64}
        - {rank: 0, rx_buffer: 0, status: enqueued, length: 32, tag: any, sequence: 62, source: 1}
        - {rank: 0, rx_buffer: 1, status: enqueued, length: 32, tag: any, sequence: 63, source: 1}

  - name: the same program again
    calls: *program
    expect:
      status: wrong
      errata: [flat-reduce-writes-host-spare, host-flags-become-stream-flags]
      wrong: 511
      state:
        - {rank: all, elements: {0: [0, 1, 2], 511: 511}} # the rank's own, not the sum
        - {rank: 0, peer: 1, inbound: 0, outbound: 1}
        - {rank: 0, rx_buffer: all, status: enqueued, length: 0, tag: 0, sequence: 0, source: 0}
        - {rank: 0, host_reads: 98, host_writes: 66, card_reads: 65, card_writes: 64}

  - name: after reprogramming
    reprogram: true
    calls: *program
    expect: *right
