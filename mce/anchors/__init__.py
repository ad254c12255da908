"""What a reader said of a statement, the code that makes it true, and whether that code has changed."""
