version: 1
users:
  sam: a-made-up-token-that-opens-nothing-but-this-test
