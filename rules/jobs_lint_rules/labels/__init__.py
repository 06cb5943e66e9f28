"""Labels, and the selectors that read them."""
