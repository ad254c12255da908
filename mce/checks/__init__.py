"""Checks: one file for each kind of finding. They read, and describe fixes as data; they never write."""
