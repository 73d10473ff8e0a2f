"""Questions to ask of `terraform show -json PLAN`."""

import json

PEERING = "azurerm_virtual_network_peering"


def side(label, which, key=""):
    """The address of the `hub` or `spoke` side of the link with this label."""
    return f"module.{label}{key}.{PEERING}.{which}[0]"


def both_sides(action, *labels):
    return {side(label, which): action for label in labels for which in ("hub", "spoke")}


class Plan:
    def __init__(self, text, output):
        self.text = text
        self.output = output
        self.json = json.loads(text)
        self.resources = {r["address"]: r for r in self.json.get("resource_changes", []) if r["mode"] == "managed"}

    @property
    def changes(self):
        """`create`, `update`, `delete` or `replace` by address. Imports and moves alone are no changes."""
        actions = {address: r["change"]["actions"] for address, r in self.resources.items()}
        return {address: a[0] if len(a) == 1 else "replace" for address, a in actions.items() if a != ["no-op"]}

    @property
    def peering_changes(self):
        return {address: action for address, action in self.changes.items() if f"{PEERING}." in address}

    @property
    def imports(self):
        return {address for address, r in self.resources.items() if "importing" in r["change"]}

    @property
    def moves(self):
        return {r["previous_address"]: address for address, r in self.resources.items() if "previous_address" in r}

    @property
    def failed_checks(self):
        instances = [instance for check in self.json.get("checks", []) for instance in check.get("instances", [])]
        return {instance["address"]["to_display"] for instance in instances if instance["status"] == "fail"}

    def after(self, address):
        return self.resources[address]["change"]["after"]
