version: 2
title: A tour of the calls
cluster:
  ranks: 4
runs:
  - name: collectives
    calls:
      - barrier
      - {op: bcast, root: 2, count: 16K}
      - {op: scatter, root: 1, count: 64}
      - {op: gather, count: 64, dtype: int64}
      - {op: allgather, count: 64, placement: host}
      - {op: reduce, func: max, count: 4K, dtype: float64}
      - {op: reduce_scatter, count: 64, wire_dtype: float16}
      - {op: alltoall, count: 256}
      - {op: allreduce, count: 64, dtype: int32, input: {step: 1, per_rank: 100}}
    expect:
      state:
        - {rank: all, elements: {0: [600, 604, 608], 63: 852}}

  - name: the even ranks and the odd ones, side by side
    calls:
      - {op: allreduce, comm: [0, 2], count: 8, dtype: int32, input: {start: 1}}
      - {op: bcast, comm: [3, 1], root: 0, count: 8, input: {start: 70}} # from world rank 3
    expect:
      state:
        - {rank: [0, 2], elements: [2, 4, 6]}
        - {rank: 1, elements: [70, 71, 72]}

  - name: tags
    calls:
      - {op: send, ranks: 0, to: 1, tag: 7, count: 16}
      - {op: send, ranks: 0, to: 1, tag: any, count: 8}
      - delay: 10us
      - expect:
          state:
            - {rank: 1, rx_buffer: 0, status: reserved, length: 64, tag: 7, sequence: 0}
            - {rank: 1, rx_buffer: 1, status: reserved, length: 32, tag: any, sequence: 1}
      - {op: recv, ranks: 1, from: 0, tag: 7, count: 16}
      - {op: recv, ranks: 1, from: 0, tag: 9, count: 8}
    expect:
      state:
        - {rank: 0, peer: 1, outbound: 2}
        - {rank: 1, peer: 0, inbound: 2}
