"""What a session is: live files and archived versions, put together and looked up."""
