cluster: {ranks: 3, rx_buffers: 4, rx_buffer_bytes: 1K, revision: a0ba7ea, enact: all}
network:
  topology: {links: [[r0, s0], [r1, s0], {ends: [r2, s0], rate: 25Gb/s, delay: 1us}]}
runs:
  - calls: &both
      - &sum {op: allreduce, count: 8}
      - {<<: *sum, func: max, ranks: 0-2}
    repeat: 2
  - {calls: [*both, reset], reprogram: true}
