"""The LMS's side of LTI 1.3: registrations, launches, links and scores. The pages are in autograder.web."""
