version: 2
title: A 16-to-1 incast
cluster: {ranks: 17, rx_buffers: 16, rx_buffer_bytes: 1M}
network:
  set: {port_buffer_bytes: 64K, window_packets: 256}
runs:
  - calls:
      - {op: send, ranks: 1-16, to: 0, count: 256K}
      - &receive {op: recv, ranks: 0, from: 1, count: 256K}
      - {<<: *receive, from: 2}
      - {<<: *receive, from: 3}
      - {<<: *receive, from: 4}
      - {<<: *receive, from: 5}
      - {<<: *receive, from: 6}
      - {<<: *receive, from: 7}
      - {<<: *receive, from: 8}
      - {<<: *receive, from: 9}
      - {<<: *receive, from: 10}
      - {<<: *receive, from: 11}
      - {<<: *receive, from: 12}
      - {<<: *receive, from: 13}
      - {<<: *receive, from: 14}
      - {<<: *receive, from: 15}
      - {<<: *receive, from: 16}
