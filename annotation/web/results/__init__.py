"""Results as tables whose numbers lead to their examples. Pages, downloads and commands share them."""
