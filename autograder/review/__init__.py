"""The marking page: a small server on loopback, over the gradebook."""
