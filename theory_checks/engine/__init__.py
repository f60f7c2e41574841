"""Running, searching, shrinking and diagnosing, and the records that come of them."""
