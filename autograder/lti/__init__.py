"""An LTI 1.3 tool. Students upload from inside the LMS, and their marks go back to it."""
