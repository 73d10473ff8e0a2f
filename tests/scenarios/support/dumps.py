"""What the stand-in holds, in the shapes that Azure's tools print."""

import json


def _vnets(cloud, subscription):
    return [
        item
        for item in cloud.resources()
        if item["type"].endswith("/virtualNetworks") and item["id"].split("/")[2] == subscription
    ]


def _as_az(value):
    """az lifts `properties` into their resource, and puts `resourceGroup` beside every ID."""
    if isinstance(value, list):
        return [_as_az(item) for item in value]
    if not isinstance(value, dict):
        return value
    flat = {**value, **value.get("properties", {})}
    flat.pop("properties", None)
    if "id" in flat:
        flat["resourceGroup"] = flat["id"].split("/")[4]
    return {key: _as_az(item) for key, item in flat.items()}


def az_vnet_list(cloud, *subscriptions):
    """`az network vnet list` for each subscription, appended as `>>` would."""
    return "".join(json.dumps(_as_az(_vnets(cloud, s)), indent=2, sort_keys=True) + "\n" for s in subscriptions)


def rest_pages(cloud, subscription):
    """The REST API's list of VNets, one a page."""
    pages = [{"value": [vnet]} for vnet in _vnets(cloud, subscription)]
    url = f"{cloud.environment['STANDIN_URL']}/subscriptions/{subscription}/providers/Microsoft.Network/virtualNetworks"
    for number, page in enumerate(pages[:-1], 1):
        page["nextLink"] = f"{url}?api-version=2024-05-01&$skiptoken={number}"
    return [json.dumps(page) + "\n" for page in pages]
