"""Files of named arrays, which may hold a table or pictures."""
