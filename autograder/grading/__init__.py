"""The one grading loop, the engines that it runs on, and the audit."""
