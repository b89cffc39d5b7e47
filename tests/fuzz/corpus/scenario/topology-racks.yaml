rate: 100G
delay: 15ns
links:
  - [r0, east]
  - [r1, east]
  - [r2, east]
  - [r3, west]
  - [r4, west]
  - {ends: [r5, west], rate: 25G}

  - {ends: [east, west], rate: 40G, delay: 1us}
  - {ends: [east, west], rate: 40G, delay: 1us}
