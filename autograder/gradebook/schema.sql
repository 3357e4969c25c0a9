-- Version 2. A column said to hold a class of ours holds it as JSON. Times are ISO 8601.
-- Everything here has to work on SQLite 3.34.

-- A gradebook holds one class, and this table has one row.
CREATE TABLE class (
    is_sample INTEGER NOT NULL,
    timezone TEXT NOT NULL,  -- of times written without one, unless deadlines.toml names another
    folder TEXT,  -- where deadlines.toml is
    folder_from_results TEXT,  -- the same place as a relative path, for when both have moved
    roster_of TEXT REFERENCES assignments ON UPDATE CASCADE  -- a new assignment starts with this one's roster
);

-- WHAT IS ASKED

CREATE TABLE assignments (
    name TEXT PRIMARY KEY,
    version TEXT NOT NULL,
    outline TEXT NOT NULL  -- an Outline
);

-- Every handout that an assignment has had, since students may hold any of them.
CREATE TABLE handouts (
    assignment TEXT NOT NULL REFERENCES assignments ON UPDATE CASCADE,
    digest TEXT NOT NULL,
    notebook TEXT NOT NULL,  -- a Notebook
    PRIMARY KEY (assignment, digest)
);

-- What else the course and the class folder may call an assignment.
CREATE TABLE other_names (
    assignment TEXT NOT NULL REFERENCES assignments ON UPDATE CASCADE,
    name TEXT NOT NULL,
    PRIMARY KEY (assignment, name)
);

CREATE TABLE renamed_questions (
    assignment TEXT NOT NULL REFERENCES assignments ON UPDATE CASCADE,
    old TEXT NOT NULL,
    new TEXT NOT NULL,  -- empty if the question was dropped
    PRIMARY KEY (assignment, old)
);

-- What the class folder last said. It still applies if the folder is gone.
CREATE TABLE rules (
    assignment TEXT PRIMARY KEY REFERENCES assignments ON UPDATE CASCADE,
    files_digest TEXT NOT NULL,
    rules TEXT NOT NULL  -- a Rules
);

-- WHO IS IN THE CLASS

CREATE TABLE students (
    id INTEGER PRIMARY KEY,
    removed_at TEXT
);

-- The ids that work has come under. Each is joined to its student once.
CREATE TABLE aliases (
    assignment TEXT NOT NULL REFERENCES assignments ON UPDATE CASCADE,
    alias TEXT NOT NULL,
    student INTEGER NOT NULL REFERENCES students,
    lms TEXT NOT NULL,  -- the LmsDetails that it came with
    by_hand INTEGER NOT NULL DEFAULT 0,  -- a person said whose it is, so no roster changes that
    PRIMARY KEY (assignment, alias)
);
CREATE INDEX aliases_by_student ON aliases (assignment, student);

-- The roster's rows, for each assignment, because Moodle's numbers and an LMS's teams differ between them.
CREATE TABLE listings (
    assignment TEXT NOT NULL REFERENCES assignments ON UPDATE CASCADE,
    student INTEGER NOT NULL REFERENCES students,
    person TEXT NOT NULL,  -- a Person
    dropped INTEGER NOT NULL DEFAULT 0,  -- only an earlier roster had them
    PRIMARY KEY (assignment, student)
);

-- WHAT WAS HANDED IN

-- Notebooks and the files beside them, known by their content.
CREATE TABLE works (
    digest TEXT PRIMARY KEY,
    content TEXT NOT NULL  -- a Content
);

-- Each different piece of work from a student.
CREATE TABLE attempts (
    id INTEGER PRIMARY KEY,
    assignment TEXT NOT NULL REFERENCES assignments ON UPDATE CASCADE,
    student INTEGER NOT NULL REFERENCES students,
    work TEXT NOT NULL REFERENCES works,
    alias TEXT NOT NULL,
    origin TEXT NOT NULL,
    unreadable TEXT NOT NULL,
    submitted_at TEXT,  -- the latest time that it has come with. A repair has that of the work it replaced
    lms TEXT NOT NULL,  -- an LmsDetails, of which the same holds
    received_at TEXT NOT NULL,  -- the same for all that one command handed in
    notebook_names TEXT NOT NULL,
    notes TEXT NOT NULL,
    result INTEGER REFERENCES results,  -- the newest
    first_submitted_at TEXT,  -- the earliest time that it has come with itself, which decides if it is late
    placed INTEGER NOT NULL DEFAULT 0,  -- a person said whose it is
    migrated INTEGER NOT NULL DEFAULT 0  -- an earlier release read its file, and this one has not yet
);
CREATE INDEX attempts_placed ON attempts (work) WHERE placed;
CREATE INDEX attempts_by_student ON attempts (assignment, student);
CREATE INDEX attempts_by_work ON attempts (work);

-- Which attempt counts, for each student who has one.
CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    assignment TEXT NOT NULL REFERENCES assignments ON UPDATE CASCADE,
    student INTEGER NOT NULL REFERENCES students,
    shown_as TEXT NOT NULL,  -- their id in grades.csv
    attempt INTEGER NOT NULL REFERENCES attempts,
    chosen INTEGER NOT NULL DEFAULT 0,  -- by a person
    doubt TEXT NOT NULL DEFAULT '',  -- why a person should check that this is the right attempt
    baseline INTEGER REFERENCES results,  -- the last sound result that counted, to tell what a regrade moved
    UNIQUE (assignment, student)
);

-- WHAT IT EARNED

CREATE TABLE results (
    id INTEGER PRIMARY KEY,
    attempt INTEGER NOT NULL REFERENCES attempts,
    version TEXT NOT NULL,
    failed INTEGER NOT NULL,
    summary TEXT NOT NULL,  -- a Result without its bulky parts, so that reading a whole class stays quick
    expired INTEGER NOT NULL DEFAULT 0  -- a person asked for it to be graded again
);

-- Each attempt's newest Result, whole.
CREATE TABLE runs (
    attempt INTEGER PRIMARY KEY REFERENCES attempts,
    result TEXT NOT NULL
);

-- The written answers in each attempt's newest result.
CREATE TABLE answers (
    attempt INTEGER NOT NULL REFERENCES attempts,
    question TEXT NOT NULL,
    digest TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (attempt, question)
);

-- WHAT PEOPLE DECIDED

-- Every hand mark ever given. Changing or clearing one adds a row.
CREATE TABLE marks (
    revision INTEGER PRIMARY KEY,  -- its place in the history
    assignment TEXT NOT NULL REFERENCES assignments ON UPDATE CASCADE,
    student INTEGER NOT NULL REFERENCES students,
    question TEXT NOT NULL,  -- empty for the total
    points REAL,
    rubric TEXT NOT NULL,  -- the RubricItems that were ticked
    comment TEXT NOT NULL,
    who TEXT NOT NULL,
    at TEXT NOT NULL,
    out_of REAL NOT NULL,
    attempt INTEGER REFERENCES attempts,  -- the one that was judged
    answer TEXT NOT NULL  -- the digest of the written answer that was judged. Empty for an override
);
CREATE INDEX marks_by_student ON marks (assignment, student);

-- Reasons for review that a person has seen.
CREATE TABLE accepted (
    attempt INTEGER NOT NULL REFERENCES attempts,
    reason TEXT NOT NULL,
    PRIMARY KEY (attempt, reason)
);

-- Questions for which everyone gets full marks.
CREATE TABLE awards (
    assignment TEXT NOT NULL REFERENCES assignments ON UPDATE CASCADE,
    question TEXT NOT NULL,
    PRIMARY KEY (assignment, question)
);

-- Comments that markers keep for reuse.
CREATE TABLE comments (
    assignment TEXT NOT NULL REFERENCES assignments ON UPDATE CASCADE,
    question TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (assignment, question, text)
);

-- Who changed what. Rows are only ever added.
CREATE TABLE history (
    id INTEGER PRIMARY KEY,
    assignment TEXT NOT NULL REFERENCES assignments ON UPDATE CASCADE,
    student INTEGER REFERENCES students,  -- none for the whole class
    at TEXT NOT NULL,
    who TEXT NOT NULL,
    shown_as TEXT NOT NULL,  -- the student's id at the time
    question TEXT NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX history_by_student ON history (assignment, student);

-- THE LMS

-- The sheet that upload.csv is made from.
CREATE TABLE sheets (
    assignment TEXT PRIMARY KEY REFERENCES assignments ON UPDATE CASCADE,
    path TEXT NOT NULL,
    asked_column TEXT,  -- as given with --column
    column_id TEXT NOT NULL,  -- the LMS's own id for the column, if its sheet has one
    column_title TEXT NOT NULL,
    column_ids TEXT NOT NULL  -- those of all the sheet's columns, with spaces between
);

-- The address that an assignment is pulled from.
CREATE TABLE pulls (
    assignment TEXT PRIMARY KEY REFERENCES assignments ON UPDATE CASCADE,
    url TEXT NOT NULL
);

-- Which of each student's uploads was last pulled.
CREATE TABLE downloads (
    assignment TEXT NOT NULL REFERENCES assignments ON UPDATE CASCADE,
    alias TEXT NOT NULL,
    version TEXT NOT NULL,
    PRIMARY KEY (assignment, alias)
);

-- Where an LMS's course has placed an assignment, by LTI.
CREATE TABLE links (
    key TEXT PRIMARY KEY,
    assignment TEXT NOT NULL UNIQUE REFERENCES assignments ON UPDATE CASCADE,
    link TEXT NOT NULL  -- a Link
);

-- What each of an LMS's users has been sent.
CREATE TABLE sent (
    assignment TEXT NOT NULL REFERENCES assignments ON UPDATE CASCADE,
    route TEXT NOT NULL,  -- api or lti
    user TEXT NOT NULL,
    sent TEXT NOT NULL,  -- a Sent
    PRIMARY KEY (assignment, route, user)
);
