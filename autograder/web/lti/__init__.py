"""The pages inside an LMS, where students hand in and staff see the class. They need the `lti` extra."""
