version: 1
rules:
  - {platform: walmart, currency: USD, shipping: 3.99}
  - {platform: amazon, currency: USD, shipping: 5.5}
