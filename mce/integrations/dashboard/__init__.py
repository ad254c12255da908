"""`mce serve`: a local web view of the library. Only `server` needs the extra `dashboard`."""
