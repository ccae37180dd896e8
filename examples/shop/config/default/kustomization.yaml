namespace: shop
resources:
  - ../operator
