provider "azurerm" {
  subscription_id = "33333333-3333-4333-8333-333333333333"

  features {}
}
