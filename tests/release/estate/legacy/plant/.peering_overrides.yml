# The peerings of this unit as `genpeer adopt` found them. Edit this file and commit it.
# Azure cannot rename a peering: changing a name here deletes the link and makes a new one.
vnets:
  depot:
    directory-uks:
      spoke: { allow_forwarded_traffic: false }  # not peered
  line:
    directory-uks:
      hub:
        name: "1.10"
        use_remote_gateways: false
        allow_virtual_network_access: true
        allow_forwarded_traffic: true
        peer_complete_virtual_networks_enabled: false
        local_subnet_names: [controllers]
        remote_subnet_names: [historian]
        adopted_remote_address_space: ["172.16.0.0/20"]
        adopted_remote_vnet_id: /subscriptions/44444444-4444-4444-8444-444444444444/resourceGroups/PLANT-RG/providers/Microsoft.Network/virtualNetworks/LINE-1
      spoke:
        name: AD
        use_remote_gateways: false
        allow_virtual_network_access: true
        allow_forwarded_traffic: true
        peer_complete_virtual_networks_enabled: false
        local_subnet_names: [historian]
        remote_subnet_names: [controllers]
        adopted_remote_address_space: ["10.2.0.0/24"]
    transit-uks:
      hub:
        name: to_LINE-1
        use_remote_gateways: false
        allow_virtual_network_access: true
        allow_forwarded_traffic: true
        adopted_remote_address_space: ["172.16.0.0/20"]
        adopted_remote_vnet_id: /subscriptions/44444444-4444-4444-8444-444444444444/resourceGroups/PLANT-RG/providers/Microsoft.Network/virtualNetworks/LINE-1
      spoke:
        name: uplink
        use_remote_gateways: true
        allow_virtual_network_access: true
        allow_forwarded_traffic: true
        adopted_remote_address_space: ["10.0.0.0/16", "10.1.0.0/16"]
