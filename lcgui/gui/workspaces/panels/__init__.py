"""Controls that several workspaces show."""
