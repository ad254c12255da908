"""Java, C and C++, where a name belongs to a package or namespace, not a file, and may be overloaded."""
