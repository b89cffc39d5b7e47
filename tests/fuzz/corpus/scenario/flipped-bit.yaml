version: 2
title: A corrupted packet reaches the result
cluster: {ranks: 4}
network:
  roce: coyote-v1
  faults: ["corrupt write from=2 nth=2 bit=77 link=s0:r0"]
runs:
  - calls:
      - {op: gather, count: 4K, dtype: int32}
    expect:
      status: wrong
      wrong: [1, 0, 0, 0]
      findings: [corrupted]
