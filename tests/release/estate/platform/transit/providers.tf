provider "azurerm" {
  subscription_id = "11111111-1111-4111-8111-111111111111"

  features {}
}
