"""What makes a set of systems a game: its command line, menus, lobby, campaign, saves and settings."""
