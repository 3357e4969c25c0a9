-- Version 1. Columns said to hold a class hold it as JSON. Times are ISO 8601.

-- Small values kept by name: the Assignment, its roster, saved comments.
CREATE TABLE settings (
    assignment TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (assignment, key)
);

-- Each different piece of work that a student has handed in.
CREATE TABLE attempts (
    id INTEGER PRIMARY KEY,
    assignment TEXT NOT NULL,
    student TEXT NOT NULL,
    digest TEXT NOT NULL,
    unreadable TEXT NOT NULL,
    origin TEXT NOT NULL,
    notes TEXT NOT NULL,
    submitted_at TEXT,  -- the latest time it has come with
    sequence INTEGER,  -- the same, for an LMS that gives an order but no times
    received_at TEXT NOT NULL,
    result INTEGER REFERENCES results,  -- the newest
    UNIQUE (assignment, student, digest)
);

-- Which attempt counts.
CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    assignment TEXT NOT NULL,
    student TEXT NOT NULL,
    attempt INTEGER NOT NULL REFERENCES attempts,
    submitted_at TEXT,
    lms TEXT NOT NULL,
    baseline INTEGER REFERENCES results,  -- the last sound result that counted, to tell what a regrade moved
    UNIQUE (assignment, student)
);

-- Every Result, without its bulky parts.
CREATE TABLE results (
    id INTEGER PRIMARY KEY,
    attempt INTEGER NOT NULL REFERENCES attempts,
    version TEXT NOT NULL,
    failed INTEGER NOT NULL,
    summary TEXT NOT NULL
);

-- The bulky parts, apart so that reading a whole class stays quick.
CREATE TABLE submissions (attempt INTEGER PRIMARY KEY REFERENCES attempts, body TEXT NOT NULL);
CREATE TABLE runs (attempt INTEGER PRIMARY KEY REFERENCES attempts, body TEXT NOT NULL);

-- The written answers in each attempt's newest result.
CREATE TABLE answers (
    attempt INTEGER NOT NULL REFERENCES attempts,
    question TEXT NOT NULL,
    digest TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (attempt, question)
);

-- What people decided. Grading never writes to these two.
CREATE TABLE marks (
    assignment TEXT NOT NULL,
    student TEXT NOT NULL,
    question TEXT NOT NULL,  -- empty for the total
    mark TEXT NOT NULL,
    PRIMARY KEY (assignment, student, question)
);
CREATE INDEX marks_by_question ON marks (assignment, question);

CREATE TABLE accepted (
    attempt INTEGER NOT NULL REFERENCES attempts,
    reason TEXT NOT NULL,
    PRIMARY KEY (attempt, reason)
);

-- Who changed what. Rows are only ever added.
CREATE TABLE history (
    id INTEGER PRIMARY KEY,
    assignment TEXT NOT NULL,
    at TEXT NOT NULL,
    who TEXT NOT NULL,
    student TEXT NOT NULL,
    question TEXT NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL
);
