"""The web app. `autograder serve` starts it from marking/site.py, and `autograder lti` from lti/site.py."""
