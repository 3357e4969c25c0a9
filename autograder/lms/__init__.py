"""Routes between an LMS and the gradebook: its sheets, the Canvas and Moodle APIs, and Gradescope."""
