"""Start-up, the window and its menus, and its conversations about files."""
