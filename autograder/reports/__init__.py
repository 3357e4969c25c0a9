"""The pages written to disk: a student's feedback and the class report."""
