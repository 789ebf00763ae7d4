# A scenario for `tine load --scenario`: mostly quick answers, and now and then a wide search.
version: 1
prefix_tokens: 4000
turns:
  - weight: 3
    input_tokens: 60
    calls:
      - output_tokens: 80
  - weight: 1
    input_tokens: 200
    calls:
      - output_tokens: 150
        forks:
          - count: 8
            input_tokens: 100
            calls:
              - {output_tokens: 30, tools: [{result_tokens: 800, ms: 20}]}
              - output_tokens: 60
      - output_tokens: 250
