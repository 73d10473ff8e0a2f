//! Terraform and Terragrunt expressions. Nothing here touches the disk or the environment.
