"""Reading a user's questions, in whichever layout they come."""
