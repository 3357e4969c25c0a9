-- A gradebook as schema version 1 wrote it. Never edit this: every later version must open it.
PRAGMA journal_mode = wal;
PRAGMA application_id = 1095193156;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE accepted (
    attempt INTEGER NOT NULL REFERENCES attempts,
    reason TEXT NOT NULL,
    PRIMARY KEY (attempt, reason)
);
INSERT INTO "accepted" VALUES(3,'Two copies');
CREATE TABLE answers (
    attempt INTEGER NOT NULL REFERENCES attempts,
    question TEXT NOT NULL,
    digest TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (attempt, question)
);
INSERT INTO "answers" VALUES(1,'why','dbab590ac0a9401973c47f0094637161','Because');
INSERT INTO "answers" VALUES(2,'why','dbab590ac0a9401973c47f0094637161','Because');
INSERT INTO "answers" VALUES(3,'why','8413e2d5f0b1c820ee120fc110bd121d','Not sure');
CREATE TABLE attempts (
    id INTEGER PRIMARY KEY,
    assignment TEXT NOT NULL,
    student TEXT NOT NULL,
    digest TEXT NOT NULL,
    unreadable TEXT NOT NULL,
    origin TEXT NOT NULL,
    notes TEXT NOT NULL,
    submitted_at TEXT,
    sequence INTEGER,
    received_at TEXT NOT NULL,
    result INTEGER REFERENCES results,
    UNIQUE (assignment, student, digest)
);
INSERT INTO "attempts" VALUES(1,'hw','sample-01','f7935fe18abb2e6bc82c07b835caa43f','','sample-01.ipynb','[]','2026-03-01T10:00:00+00:00',NULL,'2027-01-04T10:16:40+00:00',1);
INSERT INTO "attempts" VALUES(2,'hw','sample-01','ef6d7b3364471464fb15ad057d7e7159','','sample-01.ipynb','[]','2026-03-04T10:00:00+00:00',NULL,'2027-01-04T10:16:40+00:00',2);
INSERT INTO "attempts" VALUES(3,'hw','sample-02','41806912a6203ca095ce9f34899e913f','','sample-02.ipynb','[{"text":"Two copies","review":true}]','2026-03-01T10:00:00+00:00',NULL,'2027-01-04T10:16:40+00:00',3);
INSERT INTO "attempts" VALUES(4,'hw','sample-04','4ad2e8cea54512e850004e646b24754b','It is a PDF.','','[]',NULL,NULL,'2027-01-04T10:16:40+00:00',NULL);
CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    assignment TEXT NOT NULL,
    student TEXT NOT NULL,
    attempt INTEGER NOT NULL REFERENCES attempts,
    submitted_at TEXT,
    lms TEXT NOT NULL,
    baseline INTEGER REFERENCES results,
    UNIQUE (assignment, student)
);
INSERT INTO "entries" VALUES(1,'hw','sample-01',2,'2026-03-04T10:00:00+00:00','{}',2);
INSERT INTO "entries" VALUES(2,'hw','sample-02',3,'2026-03-01T10:00:00+00:00','{}',3);
INSERT INTO "entries" VALUES(3,'hw','sample-04',4,NULL,'{}',NULL);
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
INSERT INTO "history" VALUES(1,'hw','2027-01-04T10:16:40+00:00','','sample-01','','hand-in','attempt 1 counts');
INSERT INTO "history" VALUES(2,'hw','2027-01-04T10:16:40+00:00','','sample-01','','hand-in','attempt 2 counts');
INSERT INTO "history" VALUES(3,'hw','2027-01-04T10:16:40+00:00','','sample-01','','regrade','autograded 2 -> 6, as the submission changed: code 2 -> 6 ("Works on a new table")');
INSERT INTO "history" VALUES(4,'hw','2027-01-04T10:16:40+00:00','','','','rules','deadline: due 2026-03-02 23:59:00, timezone UTC, points_per_day 1, max_percent 100');
INSERT INTO "history" VALUES(5,'hw','2027-01-04T10:16:40+00:00','','','','rules','extension added: sample-01 by 1 days');
INSERT INTO "history" VALUES(6,'hw','2027-01-04T10:16:40+00:00','','','','rules','teams.csv changed');
INSERT INTO "history" VALUES(7,'hw','2027-01-04T10:16:40+00:00','ta','sample-01','why','mark','no hand mark -> 1.5 [Names the leak], comment: Give the fix too.');
INSERT INTO "history" VALUES(8,'hw','2027-01-04T10:16:40+00:00','','sample-02','','hand-in','attempt 3 counts');
INSERT INTO "history" VALUES(9,'hw','2027-01-04T10:16:40+00:00','ta','sample-02','','review','accepted: Two copies');
INSERT INTO "history" VALUES(10,'hw','2027-01-04T10:16:40+00:00','','sample-04','','hand-in','attempt 4 counts');
CREATE TABLE marks (
    assignment TEXT NOT NULL,
    student TEXT NOT NULL,
    question TEXT NOT NULL,
    mark TEXT NOT NULL,
    PRIMARY KEY (assignment, student, question)
);
INSERT INTO "marks" VALUES('hw','sample-01','why','{"points":1.5,"rubric":[{"points":1.5,"text":"Names the leak"}],"comment":"Give the fix too.","who":"ta","at":"2027-01-04T10:16:40.390025Z","revision":7,"out_of":4.0,"basis":"dbab590ac0a9401973c47f0094637161"}');
CREATE TABLE results (
    id INTEGER PRIMARY KEY,
    attempt INTEGER NOT NULL REFERENCES attempts,
    version TEXT NOT NULL,
    failed INTEGER NOT NULL,
    summary TEXT NOT NULL
);
INSERT INTO "results" VALUES(1,1,'v1',0,'{"questions":[{"id":"code","outcome":"wrong","score":2,"checks":[{"title":"Works on a new table","score":2,"points":6,"message":"","detail":""}],"mistake":null,"follow_through":[],"answer":"","attachments":{}},{"id":"why","outcome":"written","score":null,"checks":[],"mistake":null,"follow_through":[],"answer":"Because","attachments":{}}],"cells":[],"notes":[],"error":""}');
INSERT INTO "results" VALUES(2,2,'v1',0,'{"questions":[{"id":"code","outcome":"right","score":6,"checks":[{"title":"Works on a new table","score":6,"points":6,"message":"","detail":""}],"mistake":null,"follow_through":[],"answer":"","attachments":{}},{"id":"why","outcome":"written","score":null,"checks":[],"mistake":null,"follow_through":[],"answer":"Because","attachments":{}}],"cells":[],"notes":[],"error":""}');
INSERT INTO "results" VALUES(3,3,'v1',0,'{"questions":[{"id":"code","outcome":"wrong","score":3,"checks":[{"title":"Works on a new table","score":3,"points":6,"message":"","detail":""}],"mistake":null,"follow_through":[],"answer":"","attachments":{}},{"id":"why","outcome":"written","score":null,"checks":[],"mistake":null,"follow_through":[],"answer":"Not sure","attachments":{}}],"cells":[],"notes":[],"error":""}');
CREATE TABLE runs (attempt INTEGER PRIMARY KEY REFERENCES attempts, body TEXT NOT NULL);
INSERT INTO "runs" VALUES(1,'{"questions":[{"id":"code","outcome":"wrong","score":2,"checks":[{"title":"Works on a new table","score":2,"points":6,"message":"","detail":""}],"mistake":null,"follow_through":[],"answer":"","attachments":{}},{"id":"why","outcome":"written","score":null,"checks":[],"mistake":null,"follow_through":[],"answer":"Because","attachments":{}}],"cells":[],"notes":[],"error":""}');
INSERT INTO "runs" VALUES(2,'{"questions":[{"id":"code","outcome":"right","score":6,"checks":[{"title":"Works on a new table","score":6,"points":6,"message":"","detail":""}],"mistake":null,"follow_through":[],"answer":"","attachments":{}},{"id":"why","outcome":"written","score":null,"checks":[],"mistake":null,"follow_through":[],"answer":"Because","attachments":{}}],"cells":[],"notes":[],"error":""}');
INSERT INTO "runs" VALUES(3,'{"questions":[{"id":"code","outcome":"wrong","score":3,"checks":[{"title":"Works on a new table","score":3,"points":6,"message":"","detail":""}],"mistake":null,"follow_through":[],"answer":"","attachments":{}},{"id":"why","outcome":"written","score":null,"checks":[],"mistake":null,"follow_through":[],"answer":"Not sure","attachments":{}}],"cells":[],"notes":[],"error":""}');
CREATE TABLE settings (
    assignment TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (assignment, key)
);
INSERT INTO "settings" VALUES('hw','assignment','{"name":"hw","title":"Homework","questions":[{"id":"code","points":6,"written":false,"prompt":"","model_answer":"","rubric":[]},{"id":"why","points":4,"written":true,"prompt":"Why?","model_answer":"","rubric":[{"points":1.5,"text":"Names the leak"},{"points":2.5,"text":"Gives the fix"}]}],"handouts":[],"version":"v1","marker":"marker","source":"solutions/hw","files":{},"imports":[],"preloads":[],"limits":{"seconds":20,"total_seconds":200,"memory_mb":2048,"file_mb":100,"output_kb":64,"processes":64},"python":"","private":[],"solution":[],"seed":0,"spec":"","out_of":null,"pass_share":null}');
INSERT INTO "settings" VALUES('hw','version','"v1"');
INSERT INTO "settings" VALUES('hw','roster','[{"id":"sample-01","name":"Student One","aliases":[],"team":"","system":"","group":""},{"id":"sample-02","name":"Student Two","aliases":[],"team":"","system":"","group":""},{"id":"sample-03","name":"Student Three","aliases":[],"team":"","system":"","group":""},{"id":"sample-04","name":"Student Four","aliases":[],"team":"","system":"","group":""},{"id":"sample-05","name":"Student Five","aliases":[],"team":"","system":"","group":""}]');
INSERT INTO "settings" VALUES('hw','rules','["984c23e718d57b7813c661d7a7aa9b03",{"deadline":{"due":"2026-03-02T23:59:00","timezone":"UTC","grace_minutes":0,"percent_per_day":0,"points_per_day":1,"max_percent":100},"extended_to":[],"extended_by":[[["sample-01"],1.0]],"timestamps":[],"teams":[[["sample-02"],"red"],[["sample-03"],"red"]],"warnings":[]}]');
INSERT INTO "settings" VALUES('hw','comments on why','["Give the fix too."]');
CREATE TABLE submissions (attempt INTEGER PRIMARY KEY REFERENCES attempts, body TEXT NOT NULL);
INSERT INTO "submissions" VALUES(1,'{"student":"sample-01","assignment":"hw","notebooks":[{"name":"hw.ipynb","cells":[{"kind":"code","source":"# 2 Because","id":"","metadata":{},"outputs":[],"attachments":{}}]}],"files":{},"notes":[],"unreadable":"","origin":"","submitted_at":null,"lms":{}}');
INSERT INTO "submissions" VALUES(2,'{"student":"sample-01","assignment":"hw","notebooks":[{"name":"hw.ipynb","cells":[{"kind":"code","source":"# 6 Because","id":"","metadata":{},"outputs":[],"attachments":{}}]}],"files":{"helper.py":"eSA9IDI="},"notes":[],"unreadable":"","origin":"","submitted_at":null,"lms":{}}');
INSERT INTO "submissions" VALUES(3,'{"student":"sample-02","assignment":"hw","notebooks":[{"name":"hw.ipynb","cells":[{"kind":"code","source":"# 3 Not sure","id":"","metadata":{},"outputs":[],"attachments":{}}]}],"files":{},"notes":[],"unreadable":"","origin":"","submitted_at":null,"lms":{}}');
INSERT INTO "submissions" VALUES(4,'{"student":"sample-04","assignment":"hw","notebooks":[],"files":{},"notes":[],"unreadable":"It is a PDF.","origin":"","submitted_at":null,"lms":{}}');
CREATE INDEX marks_by_question ON marks (assignment, question);
COMMIT;
