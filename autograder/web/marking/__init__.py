"""The marking page, where staff mark answers, override marks and settle odd cases."""
