"""The main window, with its menus, sidebar and tray."""
