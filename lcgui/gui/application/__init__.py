"""Start-up, the window and its menus, and the dialogs for opening and saving files."""
