"""The dream pass and its report."""
