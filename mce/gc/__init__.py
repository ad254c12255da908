"""The only package that writes to a store: it plans fixes, applies them and takes them back."""
