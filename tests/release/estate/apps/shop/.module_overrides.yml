modules:
  web:
    inputs:
      tags: { team: shop, name: { _raw: var.name } }
      dns_servers: [10.2.0.4]
