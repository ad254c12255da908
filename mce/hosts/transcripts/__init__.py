"""Hosts' records of past conversations, a file per host."""
