version: 2
title: A killed program hangs the next, until the cards are reprogrammed
cluster:
  ranks: 3
  enact: soft-reset-keeps-pending-count
runs:
  - name: killed with a notification pending
    calls:
      - {op: send, ranks: 0, to: 1, count: 4K, kill_after: 20us}
      - {op: recv, ranks: 2, from: 0, count: 4K, kill_after: 20us}

  - name: the next program
    calls: [barrier]
    expect:
      status: hang
      errata: soft-reset-keeps-pending-count

  - name: after reprogramming
    reprogram: true
    calls: [barrier]
