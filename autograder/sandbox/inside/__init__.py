"""What runs inside the sandbox. It imports nothing else of ours, and runs on any Python from 3.9.

Students' code can rewrite all of it, so nothing that it says is trusted.
"""
