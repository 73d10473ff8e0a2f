x-closed: &closed { allow_forwarded_traffic: no }

vnets:
  web:
    Transit-UKS:
      hub: { <<: *closed, name: 007 }
      spoke: { name: web_out }
      options: { use_remote_gateways: true }
  tenant:
    directory-uks:
      spoke: *closed
  lab:
    directory-uks: { exclude: true }

networks:
  web: { peer: true, vnet_name: shop-web, resource_group_name: shop-uks }
