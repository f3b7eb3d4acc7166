"""What watches over the archive: the tray's loop, health, notifications, upkeep and `doctor`."""
