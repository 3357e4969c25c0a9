"""nbgrader's and otter-grader's formats: grading them on our engine, and exporting to them."""
