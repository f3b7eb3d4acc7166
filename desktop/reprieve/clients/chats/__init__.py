"""What the clients share whose sessions are chats from a data export."""
